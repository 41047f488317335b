"""The one rule that reads a move from a reply.

Thinking and markup are skipped. If a reply ends with its only "Move:", as the prompt asks, all
before that is skipped too. A move counts only where the reply chooses it: best after a label, next
in words such as "I play", and last by standing alone. A correction takes back what came before it.
The best choice is played if no equal or later one disagrees, and any other move that is named after
it only explains it.

The wordings that choose are listed, and not those that do not, so that an unknown one is sent back.
Each pattern sees a bounded stretch, which keeps the time linear. In the text that they see, @ is a
move, and OWN and OTHER are the colours.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import IllegalActionError
from jiumoku.envs.text.briefing import POINT, briefing_on

MAX_REPLY_LENGTH = 1_000_000
_MAX_MOVE_LENGTH, _MAX_REASON_LENGTH, _NEAR = 3000, 300, 200
_TENTATIVE, _STATED, _LABELLED, _FINAL = range(4)
_ANY = MAX_REPLY_LENGTH  # a place after every move

# NFKC would read a footnote's raised digit as part of a row, and is quadratic on stacked accents.
_PLAIN = {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)} | str.maketrans(
    "。、\u2019\u2018【】「」“”➔⟶⇒\u2013\r@",
    ".,''      →→→—\n ",
    "\u200b\u200c\u200d\u2060\ufeff\ufe0f",
)
_PLAIN[ord("\uff20")] = " "
_THINKING = r"(?:<|\[(?=/?think\]))(/?)(?:think|thinking|thought|reasoning|scratchpad)[>\]]"
_ASKED = r"(?m)(?:^|(?<=[.!?]))[ *_#]{0,9}+move[ *_]{0,9}+:"
_MARKUP = (
    (r"\\(?:boxed|fbox)", " boxed "),
    (r"\\(?:to|rightarrow)\b|--?>|=>", "→"),
    (r"\\n|<\|[\w▁]{1,30}\|>|```[a-z]{0,10}|<br ?/?>", "\n"),
    (r"\\[a-z]{1,12}|\\[(),]|</?(?:b|i|u|em|strong|code|s(?=>\s*+$))>", " "),
    (r"</[a-z_]{1,30}>", "\n"),
    (r"<([a-z_]{1,30})>", r"\n\1: "),
    (r"\be\.g\.", "for example"),
    (r"=(?<!!=)", ":"),
    (r"(?<![a-z0-9])'|'(?![a-z])|[*_`\"#$\\{}\[\]<>|•]|[^\S\n]", " "),
    (r"\(((?: ?[a-z][0-9]++,?)++) ?\)", r" \1 "),
    (r" ++", " "),
    (r" ?\n[ \n]*+", "\n"),
    (r" (?=[:,.!?;])", ""),
)


def _any(words: str) -> str:
    """A pattern for one of these, with the space that follows it. Inside one, _ is a space."""
    return f"(?:(?:{'|'.join(words.split())}) )".replace("_", " ")


_ASIDE = _any(
    "ok okay well hm++ sure alright all_right right fine good great yes now just simply so also "
    "definitely probably finally instead therefore thus hence here clearly first actually sorry "
    r"this_time this_turn go_ahead_and i_(?:think|believe|guess)(?:_that)? as_OWN - → [0-9]++ "
    "[✅✔👉🎯⚫⚪]"
)
_WE = _any(
    r"i(?:'ll|'m|_am|_will|_shall|_will_be|'ll_be|'ve(?=_decided))? "
    r"we(?:'ll|_will)? let's let_me OWN(?:_will)?"
)
_DECIDED = _any(r"(?:going|choose|decided?|opt|have_decided|have_chosen|suggest|recommend)(?:_to)?")
_MIGHT = _any(
    r"i'd (?:i|we|OWN)_(?:would|should|must|(?:want|need|have)_to) i(?:'d|_would)_like_to "
    r"i(?:'ve|_have)?(?=_(?:played|placed|chose|chosen|moved|picked|selected)\b)"
)
_PLAYS = _any(
    r"play(?:s|ed|ing)? plac(?:e[sd]?|ing) put(?:s|ting)? mov(?:e[sd]?|ing) drop occupy claim "
    r"cho(?:o?sen?|oses|osing) (?:pick|select)(?:s|ed|ing)? tak(?:es?|ing) go(?:es|ing)? "
    r"try(?:_again:)? make do meant? "
    r"suggest recommend jump(?:s|ing)? step(?:s|ping)? fl(?:y|ies|ying) slide capture(?=_with) "
    r"(?:block|answer|respond|repl[yi]|counter|defend|open|start|begin|extend|continu|win|opt)"
    r"(?:e?s?|n?ing)(?=_(?:at|in|on|with|for|to(?<=extend_to))\b)"
)
_WHERE = _any(
    "a an my the it OWN x o stone piece mark marker move next(?=_(?:stone|move)) first point "
    "position square cell intersection coordinates? cent(?:er|re)(?:_of_the_board)? central "
    "corner empty at on in to(?<!next_to) with for from here →"
).replace(") )", "):? )")
_WHICH = _any(
    "my the OWN OWN's best final next first chosen selected opening winning new "
    "corrected recommended strongest optimal only correct legal here's here_is this_is"
)
_NOUN = (
    r"(?:move|answer|action|choice|play|reply|response|decision|turn|point|position|output|path)"
)
_FOR_US = r"(?: (?:for|as) (?:me|OWN)| here| now| i choose| to play)?"
_BY = _any("by_(?:playing|placing|putting|moving|jumping) with")
_OPENS = rf"(?:.*: |but )?{_ASIDE}*"
_LEADS = (
    (_FINAL, rf"(?:.* )?boxed (?:move:? )?|{_ASIDE}*{_WHICH}*final {_NOUN}(?: is:?|:) "),
    (
        _LABELLED,
        rf"{_ASIDE}*(?:(?:assistant|arguments): )?"
        rf"(?:{_WHICH}*{_NOUN}(?: [0-9]++)?{_FOR_US} ?[:→] ?)+"
        rf"{_ASIDE}*{_PLAYS}?{_WHERE}*|(?:我的)?(?:最终)?(?:答案|落子|走法|着法)[是:] ?",
    ),
    (
        _STATED,
        rf"{_OPENS}{_WE}{_ASIDE}*{_DECIDED}?{_PLAYS}{_WHERE}*"
        rf"|{_OPENS}{_WE}(?:block|stop|answer|respond|counter|defend|win|meet) .*{_BY}{_WHERE}*"
        rf"|{_OPENS}{_WHICH}+{_NOUN}{_FOR_US}(?: (?:is|will be|would be):?) {_ASIDE}*"
        rf"(?:to {_PLAYS})?{_WHERE}*"
        r"|(?:所以)?我(?:要|会|将|选择)?(?:下|走|落子|选择)在?:? ?",
    ),
    (_TENTATIVE, rf"{_OPENS}{_MIGHT}{_ASIDE}*{_PLAYS}{_WHERE}*"),
)
_AIMS = rf"{_OPENS}(?:{_WE}|{_MIGHT})(?:block|stop|extend|complete|win) .*(?:{_BY}|at |: ){_WHERE}*"
_ALONE = rf"{_ASIDE}*(?:(?:{_PLAYS}|OWN:? |[xo]:? |from:? ){_WHERE}*|at )?"
_APPROVED = (
    rf"(?:is|would be|looks|seems)(?: like)? {_WHICH}*(?:best|strongest|forced"
    rf"|(?:a )?(?:good|strong)(?: {_NOUN})?|(?<!is )(?<!be ){_NOUN}){_FOR_US}|it is"
)
_TAIL = (
    rf"(?:{_APPROVED}|now|here|please|then|instead|again|this (?:time|turn)|as OWN"
    r"|(?:in|at) the cent(?:er|re)|on the board|[^\w@'~]| )*+"
    r"(?:(?:(?:in order )?to|because|since|as|which|and|of|rather than|for (?:the|a|my)"
    r"|with (?:my|a)|next to|(?:block|stopp|mak|creat|form|extend|threaten|prevent|tak|captur|clos"
    r"|complet|winn|connect|build)ing)\b.*)?"
)
_CROSS = "[❌✗✘🚫]"
_NEGATION = rf"\b(?:not|never|no|cannot|avoid|except|without)\b|n't\b|[~不]|{_CROSS}"
_SUPPOSING = (
    r"\b(?:if|unless|suppose|assuming|imagine|when|whether|once|later|next (?:turn|time)|then"
    r"|had i|otherwise|alternatively|normally|usually|example|instance|case|said|says|maybe|perhaps"
    r"|for (?:you|OTHER)|after (?:that|you|OTHER))\b|\b(?:OTHER|opponent|user|you):|after @"
)
_PUT_OFF = (
    r"\b(?:if|unless|later|after|next (?:turn|time)|(?:and|to) see)\b"
    r"|\b(?:is|was|would be) (?:an? )?(?:bad|mistake|blunder|error|wrong)"
)
_FAULT = (
    r"\b(?:illegal|occupied|taken|forbidden|blunder|mistake|bad|wrong|weak|loses|fails|scores)\b"
)
_CORRECTION = (
    r"(?:(?:but|oh|hm++) )?(?:wait|actually|correction|oops|on second thoughts?|scratch that"
    r"|never mind|no$|nope|just kidding|i resign|i pass|i changed? my mind|not that"
    r"|let me (?:re[a-z]+|change|correct|take)|you know what|i take (?:it|that) back)\b"
    r"|(?:but )?(?:that|this|it|which)(?: move| one)?(?:'s| is| would be)? (?:a |already )?"
    + _FAULT
)
_HESITATION = r"\b(?:but|however|though|although|unfortunately|yet|better|maybe|perhaps)\b|^or\b"
_PREFERRED = r"@ (?:wins|(?:is|would be|looks|seems) (?:[a-z]++ )?(?:best|better|strong|safe))"
_SECOND_THOUGHT = r"\b(?:sorry|edit|update|reflection|should|instead(?! of))\b"
_EXPLAINING = (
    r"\b(?:block|stop|prevent|threat|prepar|connect|link|join|extend|creat|form|support|protect"
    r"|defend|attack|captur|remov|clos|complet|keep|leav|control|build|aim|follow|plan|line|row"
    r"|column|diagonal|square|stone|adjacent|near|next|between|toward|because|since|if\b|then\b"
    r"|not\b|instead of|rather than|you|opponent|OTHER|other|alternatives|reason|expla|^this\b)"
)
_LIST = r"@(?:[ ,/&→\n.:()—-]|\b(?:or|and|to|[0-9]++)\b){1,12}+(?=@)"


class _Choice(NamedTuple):
    rank: int
    place: int
    """Among the moves that the reply names."""
    last_allowed: int
    """The place after which no other move may be named at all."""


def read_reply(game: Game, reply: str) -> Game:
    """A copy of a live game after the turn that a reply chooses, or an `IllegalActionError`."""
    trial = game.copy()
    trial._undo_unfinished_turn()
    briefing = briefing_on(trial)
    try:
        said = _said(reply)
        parts = re.split(f"({briefing.pattern()})", _plain(_answer_in(said)))
        words = _chosen("@".join(parts[::2]), parts[1::2], game)
        if len(words) > _MAX_MOVE_LENGTH:
            raise ValueError("it names too many points for one turn")
        briefing.play(words, _plain(said))
        if game.is_mid_turn() and trial.history[: len(game.history)] != game.history:
            raise ValueError("it does not begin as the turn under way did")
    except ValueError as error:
        raise IllegalActionError(str(error)[:_MAX_REASON_LENGTH]) from None
    return trial


def _said(reply: str) -> str:
    """In lower case, without its thinking."""
    if not reply.strip():
        raise ValueError("it is empty")
    if len(reply) > MAX_REPLY_LENGTH:
        raise ValueError(f"it is longer than {MAX_REPLY_LENGTH:,} characters")
    text, *rest = re.split(_THINKING, reply.translate(_PLAIN).lower())
    said, is_thinking = [text], False
    for closes, text in zip(rest[::2], rest[1::2], strict=True):
        if closes and not is_thinking:  # some chat templates write the opening tag themselves
            said.clear()
        said += [text] * bool(closes)
        is_thinking = not closes
    if is_thinking:
        raise ValueError("it ends before its thinking does")
    return "\n".join(said).rstrip()


def _answer_in(said: str) -> str:
    """The last line from its "Move:", if that is the only one and names a point. Otherwise all."""
    _, *answers = re.split(_ASKED, said)
    is_as_asked = len(answers) == 1 and "\n" not in answers[0] and re.search(POINT, answers[0])
    return f"move:{answers[0]}" if is_as_asked else said


def _plain(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _chosen(text: str, moves: list[str], game: Game) -> str:
    """`text` has an @ for each of `moves`."""
    if not moves:
        raise ValueError("it names no move")
    own, other = game.colours[game.to_play], game.colours[1 - game.to_play]
    choices, unexplained = _choices(text.replace(own, "OWN").replace(other, "OTHER"))
    if not choices:
        raise ValueError("it names a point, but does not clearly choose a move")
    best = max(choices, key=lambda choice: choice.rank)
    points = [tuple(re.findall(POINT, move)) for move in moves]
    chosen = set(points[best.place])
    doubts = [*unexplained, *(each.place for each in choices)]
    rivals = [place for place in doubts if place > best.place]
    rivals += range(best.last_allowed + 1, len(moves))
    equals = {points[each.place] for each in choices if each.rank == best.rank}
    if len(equals) > 1 or not all(chosen.issuperset(points[place]) for place in rivals):
        raise ValueError("it does not settle on one move")
    return moves[best.place]


def _choices(text: str) -> tuple[list[_Choice], list[int]]:
    """Those that are not taken back, and the places of the moves that explain nothing."""
    # A move belongs to the label or the heading above it.
    text = re.sub(r"(?m)(?::|^((?:[a-zA-Z']++ ?){1,4}+))\n(?=(?:- |[0-9]++[.)] )?@)", r"\1: ", text)
    text = re.sub(r"(?m)^((?:OTHER's|opponent's|threats?)[a-z ]{0,20}):?\n", r"\1: ", text)
    text = re.sub(r":(?! )", ": ", text.removeprefix("then "))
    text = re.sub(r"\b(move|answer) [—-] (?=@)", r"\1: ", text)
    choices, unexplained, listed = list[_Choice](), list[int](), _listed(text)
    breaks_off = bool(re.match(r"[a-zA-Z,:]", text[-1]))  # as at a limit on tokens
    for clause, before, after, first in _clauses(text):
        wavers = choices and choices[-1].rank < _LABELLED and re.search(_HESITATION, clause)
        if wavers or re.match(_CORRECTION, clause):
            choices = []
        rethinks = choices and "@" not in before and re.search(_SECOND_THOUGHT, before + clause)
        if rethinks or re.search(_PREFERRED, clause):
            unexplained += range(first, first + clause.count("@"))
        elif "@" in clause and not re.search(_EXPLAINING, before):
            bare = re.split(_EXPLAINING, clause, maxsplit=1)[0]
            unexplained += range(first, first + bare.count("@"))
        for place, move in enumerate(re.finditer("@", clause[:_NEAR]), start=first):
            lead, tail = clause[: move.start()], clause[move.end() :][:_NEAR]
            if place not in listed and (choice := _choice(place, before, lead, tail, after)):
                if breaks_off and choice.rank < _LABELLED:  # it may still be weighing the others
                    last = min(choice.last_allowed, place + tail.count("@"))
                    choice = choice._replace(last_allowed=last)
                choices.append(choice)
    return choices, unexplained


def _choice(place: int, before: str, lead: str, tail: str, after: str) -> _Choice | None:
    """`lead` and `tail` are the rest of a move's clause, and the others of its sentence."""
    is_put_off = re.search(_PUT_OFF, tail) or re.match(r"[, (]*(?:if|unless|or)\b", after)
    is_denied = re.search(_NEGATION, lead) or re.search(_CROSS, tail)
    if is_put_off or is_denied or after.endswith("?") or not re.fullmatch(_TAIL, tail):
        return None
    rank = next((rank for rank, pattern in _LEADS if re.fullmatch(pattern, lead)), None)
    is_supposed = re.search(_SUPPOSING, before + lead)
    if rank is not None and (rank >= _LABELLED or not is_supposed):
        is_firm = rank > (_STATED if re.search(r"\btry\b", lead) else _TENTATIVE)
        return _Choice(rank, place, _ANY if is_firm else place + (tail + after).count("@"))
    if not is_supposed and re.fullmatch(_AIMS, lead):
        return _Choice(_TENTATIVE, place, place)
    is_alone = re.fullmatch(_ALONE, re.sub(r"[,()] ?", " ", before).lstrip() + lead)
    if not is_alone or re.search(f"{_NEGATION}|{_FAULT}", (tail + after).replace("not @", "")):
        return None
    is_opening = place == 0 and not re.search(_APPROVED, tail)
    return _Choice(_TENTATIVE, place, _ANY if is_opening else place)


def _listed(text: str) -> set[int]:
    """The places of the moves that stand next to another, as alternatives or a line of play do."""
    places = {move.start(): place for place, move in enumerate(re.finditer("@", text))}
    return {places[at] for pair in re.finditer(_LIST, text) for at in pair.span()}


def _clauses(text: str) -> Iterator[tuple[str, str, str, int]]:
    """Each, with what is near it in its sentence on either side, and its first move's place."""
    place = 0
    # What follows "so" stands whatever was supposed before it.
    text = re.sub(r"\b(?:so|therefore) (?!that)", ";", text)
    text = re.sub(r" - | (?=(?:and|but) i\b)", ", ", text)
    for sentence in re.findall(r"[^.!?;\n]++\??", text):
        for clause in re.finditer(r"[^,()—?]++", sentence):
            words = clause[0].strip().removeprefix("- ").removeprefix("and ")
            start, end = clause.span()
            before = sentence[max(0, start - _NEAR) : start]
            yield words, before, sentence[end : end + _NEAR], place
            place += words.count("@")
