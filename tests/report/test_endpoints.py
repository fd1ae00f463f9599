"""Survival columns as the portals and users name and code them."""

import pandas as pd
import pytest

from tumordask.analysis.annotations import understand
from tumordask.analysis.findings import check_reporting
from tumordask.values.errors import InputError
from tumordask.values.reporting import Reporting

TIMES, EVENTS = [5.5, 12, 30, 41, 8, 60], [1, 0, 1, 0, 1, 0]


def table_of(time, event, yes, no):
    return pd.DataFrame({time: map(str, TIMES), event: [yes if each else no for each in EVENTS]})


def endpoints_of(table, **options):
    return understand(table, Reporting(**options)).endpoints


@pytest.mark.parametrize(
    ("time", "event", "yes", "no", "name", "unit"),
    [
        ("OS_MONTHS", "OS_STATUS", "1:DECEASED", "0:LIVING", "overall", "months"),
        ("OS_MONTHS", "OS_STATUS", "DECEASED", "LIVING", "overall", "months"),
        (
            "DFS_MONTHS",
            "DFS_STATUS",
            "Recurred/Progressed",
            "DiseaseFree",
            "disease-free",
            "months",
        ),
        (
            "DSS_MONTHS",
            "DSS_STATUS",
            "1:DEAD WITH TUMOR",
            "0:ALIVE OR DEAD TUMOR FREE",
            "disease-specific",
            "months",
        ),
        ("Overall Survival (Months)", "Overall Survival Status", "1", "0", "overall", "months"),
        ("OS.time", "OS", "1", "0", "overall", ""),
        ("PFI.time", "PFI", 1.0, 0.0, "progression-free", ""),
        ("_TIME_TO_EVENT", "_EVENT", "1", "0", "survival (kind not stated)", ""),
        ("survival in months", "event indicator", "event", "censored", "survival (", "months"),
        ("t.rfs", "e.rfs", "1", "0", "relapse-free", ""),
        ("Time", "Event", "TRUE", "FALSE", "survival (", ""),
        ("futime", "fustat", 1, 0, "survival (", ""),
        ("follow-up (years)", "vital status", "Dead", "Alive", "overall", "years"),
        ("os_days", "death", "yes", "no", "overall", "days"),
    ],
)
def test_the_usual_names_and_codings_are_understood(time, event, yes, no, name, unit):
    endpoint = endpoints_of(table_of(time, event, yes, no)).chosen
    assert endpoint.event.tolist() == EVENTS
    assert endpoint.time.tolist() == TIMES
    assert endpoint.name.startswith(name)
    assert endpoint.unit == unit
    assert time in endpoint.coding
    assert event in endpoint.coding


@pytest.mark.parametrize(
    ("time", "event", "yes", "no"),
    [
        ("time", "status", "2", "1"),
        ("time", "censored", "0", "1"),
        ("time", "status", "no", "yes"),
        ("os_months", "alive", "0", "1"),
        ("os_months", "vital_status", "0", "1"),
        ("overall_survival_months", "overall_survival", "0", "1"),
        ("OS_MONTHS", "VITAL_STATUS", "Died of Disease", "Died of Other Causes"),
    ],
)
def test_a_coding_that_reads_two_ways_is_not_guessed_but_can_be_given(time, event, yes, no):
    table = table_of(time, event, yes, no)
    doubted = endpoints_of(table)
    assert doubted.chosen is None
    assert any(each.warning and "event_values" in each.text for each in doubted.notices)
    assert endpoints_of(table, event_values=[yes.upper()]).chosen.event.tolist() == EVENTS


def test_overall_survival_comes_first_with_its_unit_and_the_others_are_named():
    table = table_of("RFS.time", "RFS", "0", "1").join(table_of("OS.time", "OS", "1", "0"))
    found = endpoints_of(table.assign(**{"OS.unit": "days"}))
    assert (found.chosen.columns, found.chosen.unit) == (("OS.time", "OS"), "days")
    assert "RFS.time with RFS" in found.notices[0].text


def test_the_days_to_death_are_joined_with_those_to_the_last_contact():
    table = table_of("days_to_death", "vital_status", "Dead", "Alive")
    table["days_to_last_follow_up"] = table["days_to_death"].where(
        table["vital_status"] == "Alive", "1"
    )
    table.loc[table["vital_status"] == "Alive", "days_to_death"] = "'--"
    assert endpoints_of(table).chosen.time.tolist() == TIMES


@pytest.mark.parametrize(
    ("time", "event"),
    [("age_years", "er_status"), ("OS_MONTHS", "DFS_STATUS"), ("days_to_death", "vital_status")],
)
def test_columns_that_do_not_belong_together_are_not_paired(time, event):
    assert endpoints_of(table_of(time, event, "dead", "alive")).chosen is None


def test_unknown_cells_and_decimal_commas_are_read_and_other_text_is_not_dropped():
    table = table_of("time", "event", "1", "0").assign(time=["5,5", "NA", "30", "-1", "8", "60"])
    assert endpoints_of(table).chosen.time.dropna().tolist() == [5.5, 30, 8, 60]
    doubted = endpoints_of(table.assign(time=["1,250", "12", "30", "41", "8", "60"]))
    assert doubted.chosen is None
    assert '"1,250"' in doubted.notices[0].text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": ["agee"]}, "'agee', which is no annotation. The closest: age"),
        ({"covariates": ["time"]}, "the survival outcome itself"),
        ({"covariates": ["ward"]}, "only one value"),
        ({"tracks": "stage"}, "tracks names 'stage'"),
        ({"patient_column": "who"}, "patient_column names 'who'"),
        ({"event_values": ["dead"]}, 'event holds "0" or "1"'),
        ({"survival_time": "time"}, "only one is given"),
        ({"survival_time": "ward", "survival_event": "event"}, "not follow-up times"),
        ({"survival_time": "time", "survival_event": "age"}, "more than one way"),
        ({"figure_format": "png"}, "svg, pdf"),
    ],
)
def test_options_that_do_not_fit_are_refused_from_the_annotations_alone(options, message):
    table = table_of("time", "event", "1", "0").assign(age=range(60, 66), ward="A")
    with pytest.raises(InputError, match=message):
        check_reporting(table, Reporting(**options))


def test_covariates_without_survival_are_refused():
    with pytest.raises(InputError, match="no survival was found"):
        check_reporting(pd.DataFrame({"age": TIMES}), Reporting(covariates=("age",)))
