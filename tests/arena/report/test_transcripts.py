"""A language model's words on a run's page."""

from jiumoku import agents, arena
from jiumoku.arena.report import transcripts

MARKUP = "</pre><script>alert(1)</script><img src=x>" + "w" * 300


def played(reply):
    return arena.match("gomoku", agents.from_chat(lambda messages: reply), "random", games=2)


def test_replies_are_text_and_fit_a_phone(open_report):
    page = open_report(played(MARKUP))
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("#transcripts li summary").first.click()
    assert page.locator("#transcripts .reply").all_text_contents() == [MARKUP] * 6
    assert "6 of 6 (100.0%)" in page.inner_text("#replies")
    assert "forfeits (illegal action)" in page.inner_text("#ending")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_long_run_keeps_the_end_of_each_reply(tmp_path, monkeypatch):
    monkeypatch.setattr(transcripts, "_MAX_CHARACTERS", 1800)
    arena.write_report(tmp_path / "page.html", played("x" * 1000 + " \ud800 The end."))
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.count("The end.") == page.count("711 characters") == 6
    assert page.count("We are playing") == 2
