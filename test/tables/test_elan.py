from pathlib import Path

import pytest

from fer_ros.tables.elan import ADDRESSEE_TIER, media_link, of_tier, read_eaf, write_eaf

BY_HAND = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" DATE="2026-01-01T10:00:00+01:00" FORMAT="3.0" VERSION="3.0">
<HEADER TIME_UNITS="milliseconds">
  <MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="7000"/>
  <MEDIA_DESCRIPTOR MEDIA_URL="file:///a.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="500"/>
</HEADER>
<TIME_ORDER>
  <TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="ts2" TIME_VALUE="2500"/>
  <TIME_SLOT TIME_SLOT_ID="ts3"/>
</TIME_ORDER>
<TIER TIER_ID="turns" LINGUISTIC_TYPE_REF="a"><ANNOTATION>
  <ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts2"><ANNOTATION_VALUE/></ALIGNABLE_ANNOTATION>
</ANNOTATION></TIER>
<TIER TIER_ID="Face" PARENT_REF="turns" LINGUISTIC_TYPE_REF="b"><ANNOTATION>
  <REF_ANNOTATION ANNOTATION_ID="a2" ANNOTATION_REF="a1"><ANNOTATION_VALUE> Joy </ANNOTATION_VALUE></REF_ANNOTATION>
</ANNOTATION></TIER>
<TIER TIER_ID="words" PARENT_REF="turns" LINGUISTIC_TYPE_REF="c"><ANNOTATION>
  <ALIGNABLE_ANNOTATION ANNOTATION_ID="a3" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts3"><ANNOTATION_VALUE>hi</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>
</ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.eaf"


def read(path, tier=None):
    return [
        (line, *cells.values()) for line, cells in of_tier(path, read_eaf(path), tier, "--tier")
    ]


def test_a_dependent_tier_has_its_parents_times_and_the_videos_offset(path):
    path.write_text(BY_HAND)
    assert read(path, "face") == [(15, "Face", "0.5", "3.0", "Joy")]
    assert read(path, "words") == [(18, "words", "0.5", "unaligned", "hi")]
    with pytest.raises(ValueError, match="choose with --tier: face, words"):
        read(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</TIME_ORDER>", "", "not an ELAN file: mismatched tag"),
        ("ANNOTATION_DOCUMENT", "PROJECT", "not an ELAN file"),
        ('"milliseconds"', '"PAL-frames"', "counted in frames"),
        ('ANNOTATION_REF="a1"', 'ANNOTATION_REF="a9"', "'a9' is missing"),
        ('ANNOTATION_REF="a1"', 'ANNOTATION_REF="a2"', "in a circle"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(path, old, new, cause):
    path.write_text(BY_HAND.replace(old, new))
    with pytest.raises(ValueError, match=cause):
        read_eaf(path)


def test_a_draft_is_in_the_videos_time_and_reads_back_in_the_recordings(path):
    tiers = {
        "face 1 (model-labelled)": [(10, 11, "sad")],
        ADDRESSEE_TIER: [(10, 10.5, "<a&b>"), (10.5, 10.5001, "sad"), (10.5001, 12, "sad")],
    }
    write_eaf(path, tiers, ["sad", "<a&b>"], None, start=10)
    assert 'TIME_VALUE="500"' in path.read_text()
    assert [row[2:] for row in read(path)] == [("10.0", "10.5", "<a&b>"), ("10.5", "12.0", "sad")]
    assert [row[2:] for row in read(path, "Face 1")] == [("10.0", "11.0", "sad")]
    path.write_text(path.read_text().replace("face 1 (model-labelled)", "corrected"))
    assert [row[1] for row in read(path)] == ["corrected"]


def test_the_video_is_linked_from_where_the_draft_lies():
    link = media_link(Path("/study/drafts/a.eaf"), Path("/study/videos/a.mp4"))
    assert [*link.values()] == ["file:///study/videos/a.mp4", "../videos/a.mp4", "video/mp4"]
