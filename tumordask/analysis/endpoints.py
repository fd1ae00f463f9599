"""Finds the survival endpoints among the annotations, and how their events are coded."""

import re
from dataclasses import dataclass

import pandas as pd

from tumordask.analysis.columns import as_numbers, find_column, words_of
from tumordask.analysis.events import events_given, events_understood, spelled
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.reporting import Reporting

_OVERALL, _UNSTATED = "overall survival", "survival (kind not stated)"
# In order of preference. Each pattern is sought in the name's words, joined by spaces.
_KINDS = {
    _OVERALL: r"os|overall|vital|death|dead|died|deceased|alive",
    _UNSTATED: r"(?!)",
    "disease-specific survival": r"dss|css|bcss|(disease|cancer) specific",
    "progression-free survival": r"pfs|pfi|progression( free)?",
    "disease-free survival": r"dfs|dfi|disease free",
    "relapse-free survival": r"rfs|(relapse|recurrence)( free)?",
    "metastasis-free survival": r"d?mfs|drfs|(distant )?metastasis free",
    "event-free survival": r"efs|event free",
}
_UNITS = {"d": "days", "w": "weeks", "m": "months", "y": "years"}
_UNIT = r"days?|weeks?|months?|mos?|years?|yrs?"
_VOCABULARY = re.compile(
    rf"{_UNIT}|(os|fu|surv|survival)?(time|status|stat|event)|t|e|ind|indicator|cens\w*|surv"
    r"|survival|follow|up|followup|fu|duration|interval|in|to|of|ch|[012]|yes|no"
)
_HOW = "Give survival_time, survival_event and event_values"


@dataclass(frozen=True, eq=False)
class Endpoint:
    """One time-to-event outcome of each sample."""

    name: str
    columns: tuple[str, ...]  # the time's, then the event's
    unit: str  # empty where the annotations do not say
    time: pd.Series  # floats; NaN where unknown
    event: pd.Series  # 1.0, 0.0 for censored, or NaN
    coding: str  # one sentence on the columns and their values


@dataclass(frozen=True)
class Endpoints:
    """The outcome to analyse, if there is one, and the columns of all that were seen."""

    chosen: Endpoint | None
    columns: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()


def find_endpoints(text: pd.DataFrame, reporting: Reporting) -> Endpoints:
    """Return the endpoint that `reporting` names, or else the first whose coding is clear."""
    wanted = pairs = _pairs_by_name(text)
    if reporting.survival_time and reporting.survival_event:
        time = find_column(text, reporting.survival_time, "survival_time")
        event = find_column(text, reporting.survival_event, "survival_event")
        wanted = [(time, event)]
    seen = tuple(dict.fromkeys(name for pair in wanted + pairs for name in pair))
    if not wanted:
        return Endpoints(None, (), _unpaired(text))
    doubts: list[Notice] = []
    for pair in wanted:
        try:
            endpoint = _read(text, pair, reporting.event_values)
        except InputError as error:
            if reporting.survival_time or reporting.event_values:
                raise
            doubts.append(Notice(f"{pair[0]} was not analysed as survival. {error}", warning=True))
        else:
            return Endpoints(endpoint, seen, (*doubts, *_others(pairs, endpoint)))
    return Endpoints(None, seen, tuple(doubts))


def _kind_of(name: str) -> str | None:
    """Return the endpoint that a name speaks of, or None if it has any word foreign to survival."""
    phrase = " ".join(words_of(name))
    for kind in reversed(_KINDS):
        rest, found = re.subn(rf"\b({_KINDS[kind]})(?=\b|time|status|event)", " ", phrase)
        if found:
            rest = re.sub(rf"\b({_KINDS[_OVERALL]})\b", " ", rest)
            return kind if all(map(_VOCABULARY.fullmatch, rest.split())) else None
    words = phrase.split()
    known = all(map(_VOCABULARY.fullmatch, words)) and any(len(word) > 2 for word in words)
    return _UNSTATED if known else None


def _candidates(text: pd.DataFrame) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Return the columns that may be times, and those that may be events, by endpoint."""
    times: dict[str, list[str]] = {}
    events: dict[str, list[str]] = {}
    for name in text:
        if (kind := _kind_of(name)) is None or not text[name].count():
            continue
        phrase = " ".join(words_of(name))
        timed = re.search(rf"time\b|\b({_UNIT}|t|duration)\b", phrase)
        flagged = re.search(r"stat|cens|\b(ind|indicator|e)\b|(?<!to )event(?! free)", phrase)
        measured = as_numbers(text[name]).nunique() > 3
        if not flagged and (measured or timed):
            times.setdefault(kind, []).append(name)
        elif not measured or not timed:
            events.setdefault(kind, []).append(name)
    return times, events


def _pairs_by_name(text: pd.DataFrame) -> list[tuple[str, ...]]:
    """Return the columns of each endpoint, the event's last, in order of preference."""
    times, events = _candidates(text)
    # The time of death alone is unknown for the living: it needs that of the last contact.
    deaths = [name for name in times.get(_OVERALL, ()) if words_of(name) == ["days", "to", "death"]]
    contacts = [name for name in text if "".join(words_of(name)) == "daystolastfollowup"]
    times = {kind: [name for name in names if name not in deaths] for kind, names in times.items()}
    general = (_OVERALL, _UNSTATED)
    pairs: list[tuple[str, ...]] = []
    for kind in _KINDS:
        if times.get(kind) and kind in events:
            # `OS_STATUS` is surer than `vital_status`.
            event = min(events[kind], key=lambda name: words_of(name)[0] == "vital")
            pairs.append((times[kind][0], event))
        elif kind == _UNSTATED and not pairs:
            spans = [(name,) for each in general for name in times.get(each, ())]
            flags = [name for each in general for name in events.get(each, ())]
            joined = [(deaths[0], contacts[0])] if deaths and contacts else []
            pairs += [(*span, flag) for span in (joined or spans)[:1] for flag in flags[:1]]
    return pairs


def _read(text: pd.DataFrame, columns: tuple[str, ...], event_values: tuple[str, ...]) -> Endpoint:
    *spans, flag = columns
    states = text[flag]
    event = events_given(states, event_values) if event_values else events_understood(states)
    time = _times(text[spans[0]]).where(event == 1, _times(text[spans[-1]]))
    source = spans[0] if len(spans) == 1 else f"{spans[0]} (if censored, {spans[1]})"
    if time.nunique() < 2:
        raise InputError(
            f"{source} holds {spelled(text[spans[0]])}, which are not follow-up times."
        )
    coding = (
        f"Follow-up comes from the column {source}. In the column {flag}, "
        f"{spelled(states[event == 1])} is an event and {spelled(states[event == 0])} is censored."
    )
    name = next((kind for kind in map(_kind_of, columns) if kind and kind != _UNSTATED), _UNSTATED)
    return Endpoint(name, columns, _unit(text, spans[0]), time, event, coding)


def _times(text: pd.Series) -> pd.Series:
    """Read follow-up times, refusing text: to drop "12+" or "1,250" would bias the curves."""
    numbers = as_numbers(text)
    unread = text[numbers.isna()].dropna()
    if unread.str.contains(r"\d").any():
        raise InputError(f"{text.name} must hold plain numbers, but has {spelled(unread)}.")
    return numbers.where(numbers >= 0)


def _unit(text: pd.DataFrame, time: str) -> str:
    """Take the unit from the name (`OS_MONTHS`), or from a column beside it (`OS.unit`)."""
    words = words_of(time)
    for name in text:
        if (
            words_of(name) in ([*words, "unit"], [*words[:-1], "unit"])
            and text[name].nunique() == 1
        ):
            words = words + words_of(text[name].dropna().iloc[0])
    return next((_UNITS[word[0]] for word in words if re.fullmatch(_UNIT, word)), "")


def _others(pairs: list[tuple[str, ...]], chosen: Endpoint) -> list[Notice]:
    others = [pair for pair in pairs if pair != chosen.columns and len(pair) == 2]
    listed = "; ".join(" with ".join(pair) for pair in others)
    text = f"Other endpoints, which survival_time and survival_event can choose: {listed}."
    return [Notice(text)] if others else []


def _unpaired(text: pd.DataFrame) -> tuple[Notice, ...]:
    pattern = r"surviv|\b(os|pfs|dfs|rfs|dss|vital|event)\b|follow ?up"
    names = [name for name in text if re.search(pattern, " ".join(words_of(name)))]
    message = f"No pair of a time and an event was recognised in {', '.join(names[:6])}. {_HOW}."
    return (Notice(message),) if names else ()
