import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from studies import START, measured, moment

from fer_ros.evaluation.summaries.summary import summarise
from fer_ros.recordings.studies.events import Event, Window
from fer_ros.recordings.studies.manifest import Entry

LABELS, WINDOW = ("neutral", "happy"), Window(1, 2)


def smiling(share, seconds=10):
    moments = [moment(0, "happy", 1.0), moment(share * seconds, "neutral")]
    return measured([*moments, moment(seconds, "no_camera")])


def reacting(size, times=(3,), rest=0.2):
    """Smiles more for one second after each event."""
    moments = [moment(0, "neutral", rest)]
    for time in times:
        moments += [moment(time, "happy", rest + size), moment(time + 1, "neutral", rest)]
    return measured([*moments, moment(20, "no_camera")], [Event("error", time) for time in times])


def tables(*rows, labels=LABELS):
    study = [(Entry(Path("bag"), None, who, condition), each) for who, condition, each in rows]
    return summarise(study, labels, WINDOW)


def the(rows, **cells):
    [row] = [row for row in rows if cells.items() <= row.items()]
    return row


def test_each_frame_counts_for_as_long_as_it_stood_and_a_poor_view_for_no_mean():
    moments = [
        moment(0, "happy", 0.9, attentive=True),
        moment(1, "neutral", 0.1, attentive=True, speaking=True),
        moment(1.1, "neutral", 0.1, speaking=True),
        moment(4, "unknown", 1.0, reason="turned_away"),
        moment(5, "happy", 0.7),
        moment(7, "nobody"),
        moment(8, "no_camera"),
        moment(9, "unknown", 0.5, reason="ambiguous"),
        moment(10, "no_camera"),
    ]
    [row] = tables(("p", "", measured(moments)))["recordings"]
    expected = {
        **{"seconds": 10, "face_seconds": 7, "happy_share": 0.3, "neutral_share": 0.3},
        **{"unknown_share": 0.2, "nobody_share": 0.1, "no_camera_share": 0.1},
        **{"happy_episodes": 2, "happy_episode_seconds": 1.5, "happy_episodes_per_minute": 12},
        **{"p_happy": 3.1 / 7, "smile": 3.1 / 7, "frown": 0},
        **{"attentive_seconds": 1.1, "attentive": 0.11, "speaking": 0.3},
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_a_persons_recordings_pool_by_time_and_each_person_counts_once():
    result = tables(
        ("a", "x", smiling(0.1, 30)), ("a", "x", smiling(0.5)), ("b", "x", smiling(0.8))
    )
    pooled = the(result["participants"], participant="a")
    assert (pooled["happy_share"], pooled["smile"]) == pytest.approx((0.2, 0.2))
    assert the(result["conditions"], measure="happy_share")["mean"] == pytest.approx(0.5)


def test_differences_are_paired_by_name_and_leave_out_whoever_lacks_a_condition():
    before, after = {"a": 0.1, "b": 0.5, "c": 0.7, "d": 0.9}, {"c": 0.8, "a": 0.3, "b": 0.65}
    rows = [(who, "x", smiling(share)) for who, share in before.items()]
    rows += [(who, "y", smiling(share)) for who, share in after.items()]
    row = the(tables(*rows)["differences"], measure="happy_share")
    gains = [0.2, 0.15, 0.1]
    assert (row["baseline"], row["paired"], row["participants"]) == ("x", 1, 3)
    assert (row["difference"], row["baseline_mean"]) == pytest.approx((0.15, 1.3 / 3))
    assert (row["low"], row["high"]) == pytest.approx(
        stats.t.interval(0.95, 2, 0.15, stats.sem(gains))
    )


def test_groups_of_different_people_get_welchs_interval():
    x, y = [0.1, 0.2, 0.15, 0.12], [0.3, 0.9, 0.6]
    rows = [(f"{c}{n}", c, smiling(s)) for c, xs in [("x", x), ("y", y)] for n, s in enumerate(xs)]
    row = the(tables(*rows)["differences"], measure="happy_share")
    assert (row["paired"], row["participants"]) == (0, 7)
    # A difference at the interval's end is just significant.
    for bound in row["low"], row["high"]:
        test = stats.ttest_ind(np.array(y) - bound, x, equal_var=False)
        assert test.pvalue == pytest.approx(0.05)


def test_a_course_is_the_mean_of_peoples_means_and_changes_are_compared():
    result = tables(
        ("a", "x", reacting(0.2, times=(3, 8, 13))),
        ("b", "x", reacting(0.6)),
        ("a", "y", reacting(0.4)),
        ("b", "y", reacting(0.6)),
    )
    course = [r for r in result["courses"] if (r["condition"], r["measure"]) == ("x", "smile")]
    assert [row["seconds"] for row in course] == pytest.approx(np.arange(-0.95, 2, 0.1))
    gains = np.repeat([0, 0.4, 0], 10)
    assert [row["change"] for row in course] == pytest.approx(gains, abs=1e-6)
    assert [row["mean"] for row in course] == pytest.approx(0.2 + gains)
    change = the(result["changes"], condition="x", measure="smile")
    assert [change[name] for name in ("events", "participants", "before", "after")] == (
        pytest.approx([4, 2, 0.2, 0.4])
    )
    difference = the(result["differences"], event="error", measure="smile")
    assert difference["difference"] == pytest.approx(0.05)


def test_an_event_without_a_face_on_both_sides_makes_no_change():
    moments = [moment(0, "nobody"), moment(3, "happy", 1.0), moment(9, "no_camera")]
    late = measured(moments, [Event("error", 3)])
    change = the(tables(("a", "", reacting(0.4)), ("b", "", late))["changes"], measure="smile")
    assert (change["events"], change["change"]) == pytest.approx((1, 0.2))
    assert math.isnan(change["low"])


@pytest.mark.parametrize(
    ("event", "first"),
    [
        (Event("e", 3), START),
        (Event("e", START + 3), START),
        (Event("e", 503), 500),
        (Event("e", START + 103, recorded=True), START),
    ],
    ids=["seconds", "a stamp", "a simulator's stamp", "the recorder's clock"],
)
def test_an_event_is_placed_on_the_recordings_own_time(event, first):
    moments = [moment(0, "neutral", first=first), moment(9, "no_camera", first=first)]
    assert [each.seconds for each in measured(moments, [event]).events] == pytest.approx([3])


def test_events_outside_the_recording_and_a_repeated_state_are_pointed_out():
    remarks, moments = [], [moment(0, "neutral"), moment(9, "no_camera")]
    events = [Event("idle", time) for time in (1, 1.1, 1.2, 1.3, 12)]
    assert len(measured(moments, events, remarks=remarks).events) == 4
    assert ("1 of its 5 events" in remarks[0], "--on-change" in remarks[1]) == (True, True)


def test_a_label_that_one_model_lacks_is_missing_and_not_zero():
    own = "neutral", "smirk"
    moments = [moment(0, "neutral", 0, own), moment(3, "smirk", 1.0, own), moment(9, "no_camera")]
    other = measured(moments, [Event("error", 3)], labels=own)
    result = tables(("a", "", reacting(0.4)), ("b", "", other), labels=(*LABELS, "smirk"))
    assert math.isnan(the(result["recordings"], participant="a")["smirk_share"])
    assert the(result["conditions"], measure="smirk_share")["mean"] == pytest.approx(2 / 3)
    changes = [the(result["changes"], measure=name)["change"] for name in ("p_happy", "p_smirk")]
    assert changes == pytest.approx([0.2, 1])
