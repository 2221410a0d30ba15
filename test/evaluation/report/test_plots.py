from math import nan

from fer_ros.evaluation.report import plots
from fer_ros.evaluation.report.numbers import number


def test_probabilities_are_stacked_and_leave_a_gap_where_there_was_no_face():
    curves = {"p_a": [0.25, 0.25, nan], "p_b": [0.75, 0.75, nan], "smile": [1, 1, nan]}
    assert plots.stack(curves) == [("b", "M0 100V0h2V100h1V100z"), ("a", "M0 100V75h2V100h1V100z")]


def test_a_line_and_its_band_break_at_a_gap():
    xs, lows, highs = [0, 1, 2, 3], [0, 0.1, nan, 0], [0.5, 0.4, nan, 0]
    assert plots.line(xs, highs, (0, 0.5)) == "M0.000,0.0 1.000,20.0M3.000,100.0"
    first, _, _ = plots.band(xs, lows, highs, (0, 0.5)).split("z")
    assert first == "M0.000,100.0 1.000,80.0 1.000,20.0 0.000,0.0"


def test_a_number_that_rounds_to_nothing_has_no_minus_sign():
    assert [number(x, True, True) for x in (-1e-5, -0.031, nan)] == ["+0.0%", "-3.1%", "-"]
