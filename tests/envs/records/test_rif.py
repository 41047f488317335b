import pytest

from jiumoku.envs.records import RecordError, read_records

RIF = """\
<?xml version="1.0"?>
<database version="1.0" date="2026-01-02">
<!-- A notice &copy; 2001 -->
<rules>
<rule id="25" name="Taraguchi-10" category="1"><info>h8 comes first</info></rule>
<rule id="11" name="Gomoku - Swap 2" category="2" />
<rule id="26" name="Mixed" category="3" />
</rules>
<players>
<player id="7" name="José" surname="O&apos;Neil" country="1" />
<player id="9" surname="Bo" country="2" />
</players>
<games>
<game id="40" rule="25" black="7" white="9" bresult="0" btime="8" alt="g9" swap="R--R-">
<move>h8 h9 a1</move>
<info>B=1245 &amp; k9</info>
</game>
<game id="41" rule="11" black="9" white="7" bresult="0.5">
<move>o15</move>
</game>
<game id="42" rule="25" black="9" white="1" bresult="1">
<move></move>
</game>
</games>
</database>
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rif", RIF),
        ("a.xml", RIF),
        ("a.rif", f"\n{RIF}".encode("utf-16")),
        ("a.rif", RIF.replace('"?>', '" encoding="cp850"?>').encode("cp850")),
    ],
    ids=range(4),
)
def test_a_database(read, name, content):
    found = [(r.options["rule"], r.players, r.actions, r.result) for r in read(name, content)]
    assert found == [
        ("renju", ("José O'Neil", "Bo"), (112, 97, 210), (1, "as_recorded")),
        ("standard", ("Bo", "José O'Neil"), (14,), (None, "as_recorded")),
        ("renju", ("Bo", ""), (), (0, "as_recorded")),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message", "left"),
    [
        ("o15", "h8 h8 a1", "line 18, game 2, turn 2: .*h8 is occupied", 2),
        ("o15", "h8 pass", "game 2, turn 2: 'pass' is not a move", 2),
        ('rule="11"', 'rule="26"', "game 2: .*'Mixed' as renju or gomoku: give rule=", 2),
        (RIF[RIF.index("<move></move>") :], "<mo", "line 22.*damaged or cut short", 2),
    ],
    ids=range(4),
)
def test_damage(read, old, new, message, left):
    text = RIF.replace(old, new)
    with pytest.raises(RecordError, match=message):
        read("a.rif", text)
    with pytest.warns(UserWarning, match=message):
        assert len(read("a.rif", text, skip_bad=True)) == left


def test_games_without_their_tables(read):
    with pytest.warns(UserWarning, match="no <rules>, so its games are read as renju"):
        (record,) = read("a.rif", "<database><game><move>h8</move></game></database>")
    assert (record.options["rule"], record.result) == ("renju", None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE d [<!ENTITY a "h8">]><d><game><move>&a;</move></game></d>', "entity 'a'"),
        ('<!DOCTYPE d [<!ENTITY a SYSTEM "b.txt">]><d>&a;</d>', "entity 'a'"),
        ('<!DOCTYPE d SYSTEM "b.dtd"><d><game><move>&a;</move></game></d>', "entity 'a'"),
        ("<a>" * 1000, "nested more than 100 deep"),
    ],
    ids=range(4),
)
def test_xml_that_is_refused(read, text, message):
    with pytest.raises(RecordError, match=message):
        read("a.rif", text)


@pytest.mark.slow
def test_a_file_larger_than_the_whole_archive(saved):
    # The archive has about 165,000 games. Here notes take the place of most, to save replaying.
    game = f'<game rule="25" bresult="1"><move>h8</move><info>{"x" * 50_000}</info></game>'
    path = saved("a.rif", RIF.replace("</games>", game * 1_500 + "</games>"))
    assert path.stat().st_size > 75_000_000
    assert len(read_records(path)) == 1_503
