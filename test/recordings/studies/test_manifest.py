from pathlib import Path

import pytest

from fer_ros.recordings.replay import Span
from fer_ros.recordings.studies.manifest import FOR_SCORES, FOR_SUMMARIES, Entry, read_manifest


@pytest.fixture
def read(tmp_path):
    def read(text, used=FOR_SUMMARIES):
        for name in "a.mp4", "e.csv":
            (tmp_path / name).touch()
        (tmp_path / "study.csv").write_text(text)
        return read_manifest(tmp_path / "study.csv", Entry(Path(), events="/flag"), used)

    return read


def test_names_are_one_however_they_are_typed_and_empty_cells_take_the_flags(
    read, tmp_path, capsys
):
    first, second = read(
        "Video;Subject;Condition;Start (s);End (s);Events\n"
        "a.mp4;A;a;;1:00;\na.mp4; a ;A.;60,0;90;e.csv\n"
    )
    assert (second.participant, second.condition) == ("A", "a")
    assert (first.span, second.span) == (Span(0, 60), Span(60, 90))
    assert (first.events, second.events) == ("/flag", tmp_path / "e.csv")
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "used", "cause"),
    [
        ("recording,condition\na.mp4,x", FOR_SUMMARIES, "needs a column named participant"),
        ("recording,participant,start,end\na.mp4,p,5,2", FOR_SUMMARIES, "line 2: the end must"),
        ("recording,participant,region\na.mp4,p,1 2 3", FOR_SUMMARIES, "line 2: a region is"),
        ("recording,participant,model\na.mp4,p,p.fer", FOR_SUMMARIES, "line 2: there is no"),
        ("recording,participant\na.mp4,p\na.mp4,P", FOR_SUMMARIES, "line 3: this row repeats"),
        ("recording,participant\na.mp4,p", FOR_SCORES, "no column of labels"),
    ],
)
def test_a_slip_is_named(read, text, used, cause):
    with pytest.raises(ValueError, match=cause):
        read(text, used)
