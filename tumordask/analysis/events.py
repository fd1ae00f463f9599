"""Which values of a column mean an event. A coding that could be read two ways is refused."""

import re

import pandas as pd

from tumordask.analysis.columns import words_of
from tumordask.values.errors import InputError

_EVENT = r"(dead|deceased|died|death|event|recurred|progressed|progression|relapsed?|recurrence)+"
_CENSORED = (
    rf"alive|living|censor(ed)?|(disease|progression|event|relapse|recurrence)free|not?{_EVENT}"
)
_DIGITS = {"1": 1.0, "0": 0.0}
_ANSWERS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
# Under these names, 1 and "yes" mean an event in some studies and its absence in others.
_TWO_WAYS = r"cens|alive|vital|(free|surv|survival)$"


def events_given(states: pd.Series, event_values: tuple[str, ...]) -> pd.Series:
    """Return 1.0 where the text is among `event_values`, 0.0 for other text, NaN where unknown."""
    folded = states.str.casefold()
    for value in event_values:
        if not (folded == value.casefold()).any():
            raise InputError(
                f"event_values has {value!r}, but {states.name} holds {spelled(states)}."
            )
    return (
        folded.isin([value.casefold() for value in event_values])
        .astype(float)
        .where(states.notna())
    )


def events_understood(states: pd.Series) -> pd.Series:
    """Return 1.0 for an event, 0.0 if censored and NaN where unknown, from the text alone."""
    phrase = " ".join(words_of(str(states.name)))
    codes: dict[str, float] = {}
    if not re.search(_TWO_WAYS, phrase):
        codes = _DIGITS | (_ANSWERS if re.search(_EVENT, phrase) else {})
    meanings = {value: _meaning(value.casefold(), codes) for value in states.dropna().unique()}
    if None in meanings.values():
        raise InputError(
            f"{states.name} holds {spelled(states)}, which could be read in more than one way. "
            "Give event_values, the values that mean an event."
        )
    return states.map(meanings).astype(float)


def spelled(text: pd.Series) -> str:
    """Quote the first few distinct values."""
    values = sorted(text.dropna().unique())
    return (" or ".join(f'"{value}"' for value in values[:6]) or "nothing") + " …" * (
        len(values) > 6
    )


def _meaning(value: str, codes: dict[str, float]) -> float | None:
    letters = re.sub(r"[^a-z]", "", value)
    if re.fullmatch(_CENSORED, letters):
        return 0.0
    if re.fullmatch(_EVENT, letters):
        return 1.0
    if re.match(r"[01]:", value):  # cBioPortal's format: 1 is the event, whatever words follow
        return _DIGITS[value[0]]
    return codes.get(value)
