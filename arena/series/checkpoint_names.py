"""What a checkpoint's name tells: its kind, its steps and its training run."""

import re

MOST_STEPS = 10**15
_SUFFIXES = re.compile(r"(?:\.(?:pth?|ckpt|weights|pkl|tar))*(\.[a-z][a-z0-9]*)$", re.IGNORECASE)
# A number after these is a label, and starts no longer number: run3_250_000, seed_1_500.
_NO_LABEL = r"(?:(?<![a-z])|(?<=step)|(?<=steps))(?<!seed[-_=])(?<!run[-_=])(?<!trial[-_=])"
_GROUPED = (
    rf"(?:{_NO_LABEL}|(?=\d+_0\d\d))\d{{1,3}}(?:_\d{{3}}){{1,4}}"
    r"|\d{1,3}(?:(?:[,'\s]\d{3}){1,4}|(?:\.\d{3}){2,4}|\.000|(?:-\d{3}){0,3}-000)"
)
_UNIT = r"[kmbg](?![a-rt-z])"
_DECIMAL = rf"{_NO_LABEL}\d{{1,3}}[_p,](?:\d|\d[1-9])(?={_UNIT})"  # 1_5M, but not 2_10M
_PLAIN = r"\d{1,15}(?:\.\d+(?=[kmbge])|\.0+)?(?:e\+?\d{1,2})?"
_NUMBER = rf"(?<!\d)(?<!\d\.)((?P<grouped>{_GROUPED})|{_DECIMAL}|{_PLAIN})(?!\d)(?P<unit>{_UNIT}|)"
_LABELS = r"(?:[-_. ](?:v|ver|version|seed|run|trial)[-_=]?\d+)+"
_ROUND = "(?:epoch|episode|iter|iteration|update|gen|generation)"
_STATED = (rf"{_NUMBER}[-_ ]?(?:time)?steps?(?![-_= ]?\d)", rf"steps?[-_= ]?{_NUMBER}")
# The first that matches counts. None takes a board's size.
_ANY = (
    *_STATED,
    rf"(?:{_NO_LABEL}|(?=\d+{_UNIT}|\d{{3}}))(?<!\dx){_NUMBER}{_LABELS}$",
    rf"(?<!\dx){_NUMBER}$",
    rf"{_NUMBER}(?<=[kmbg])",
    rf"{_ROUND}[-_= ]?{_NUMBER}",
)
# What else changes from one checkpoint of a run to the next.
_FIGURES = re.compile(
    rf"({_ROUND}|loss|acc|accuracy|elo|reward|return|score)[-_= ]?-?\d[\d.]*", re.IGNORECASE
)
_FACTORS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}


def split_name(name: str) -> tuple[str, str]:
    """The stem and the last suffix, in lower case. `net_1.5M` has none, and `a.pth.tar` two."""
    match = _SUFFIXES.search(name)
    return (name[: match.start()], match[1].lower()) if match else (name, "")


def steps_in(name: str, *, only_stated: bool = False) -> int | None:
    """`only_stated` takes no number but one beside the word "step"."""
    if not (match := _search(split_name(name)[0], _STATED if only_stated else _ANY)):
        return None
    number = re.sub(r"\D", "", match[1]) if match["grouped"] else re.sub("[_pP,]", ".", match[1])
    steps = round(float(number) * _FACTORS[match["unit"].lower()])
    return steps if steps <= MOST_STEPS else None


def training_run_of(name: str) -> str:
    """What the names of one training run's checkpoints share."""
    stem = split_name(name)[0]
    if not (match := _search(stem, _ANY)):
        return name
    return _FIGURES.sub(r"\1", f"{stem[: match.start(1)]}/{stem[match.end('unit') :]}")


def _search(stem: str, patterns: tuple[str, ...]) -> re.Match[str] | None:
    return next(filter(None, (re.search(each, stem, re.IGNORECASE) for each in patterns)), None)
