import contextlib
import importlib.util
import json
import re

import cv2
import numpy as np
import pytest
from scenes import small_film
from video_bags import COMPRESSED, FFMPEG, FOXGLOVE, encode, write_video_bag

from fer_ros.frames.bitstream import LossDetector
from fer_ros.frames.cdr import parse_image
from fer_ros.recordings.sources import open_recording, open_stream

# Each picture is told from the others by where Collins is, and the stamps are uneven.
FILM = [(stamp + index % 3 * 10**7, bgr) for index, (stamp, bgr) in enumerate(small_film(50))]
STAMPS = [stamp for stamp, _ in FILM]
B_FRAMES = "bframes=3:b-adapt=0"
each_encoder = pytest.mark.parametrize("encoder", ["libx264", "libx265"])


def read(bag):
    """The numbers of the pictures that it gives, each checked against the film at its stamp."""
    with contextlib.closing(open_recording(bag)) as recording:
        shots = [*recording.shots()]
    numbers = [STAMPS.index(shot.stamped.stamp_ns) for shot in shots]
    for number, shot in zip(numbers, shots, strict=True):
        bgr = shot.stamped.frame.bgr().astype(int)
        errors = [np.abs(bgr - original).mean() for _, original in FILM]
        assert (np.argmin(errors), errors[number] < 3.5) == (number, True)
    arrivals = [shot.recorded_ns for shot in shots]
    assert arrivals == sorted(arrivals)
    return numbers, " ".join(recording.remarks())


def without(packets, number):
    return [packet for packet in packets if packet[0] != STAMPS[number]]


@each_encoder
@pytest.mark.parametrize("kind", [FOXGLOVE, FFMPEG, COMPRESSED])
def test_each_type_of_message_is_read_whatever_it_calls_its_codec(tmp_path, kind, encoder):
    bag = write_video_bag(tmp_path / "a", encode(FILM[:12], encoder), kind, told="h264_nvenc")
    assert read(bag) == ([*range(12)], "")


@each_encoder
@pytest.mark.parametrize("pixels", ["yuv420p", "yuvj420p", "yuv444p", "yuv420p10le"])
def test_grey_levels_are_the_cameras_own_in_any_pixel_format(tmp_path, encoder, pixels):
    bag = write_video_bag(tmp_path / "a", encode(FILM[:1], encoder, pixels=pixels))
    with contextlib.closing(open_recording(bag)) as recording:
        [shot] = recording.shots()
    grey = cv2.cvtColor(FILM[0][1], cv2.COLOR_BGR2GRAY).astype(int)
    assert np.abs(shot.stamped.frame.image() - grey).mean() < 2


def test_foxgloves_video_is_read_from_a_ros_1_bag(tmp_path):
    assert read(write_video_bag(tmp_path / "a.bag", encode(FILM[:12]))) == ([*range(12)], "")


@each_encoder
@pytest.mark.parametrize("stamped", ["when taken", "when sent"])
def test_b_frames_get_the_stamps_of_their_own_pictures(tmp_path, encoder, stamped):
    packets = encode(FILM, encoder, B_FRAMES)
    assert [stamp for stamp, _ in packets] != STAMPS
    if stamped == "when sent":
        packets = [(stamp, data) for stamp, (_, data) in zip(STAMPS, packets, strict=True)]
    assert read(write_video_bag(tmp_path / "a", packets)) == ([*range(50)], "")


@each_encoder
@pytest.mark.parametrize("options", ["bframes=0", B_FRAMES, f"{B_FRAMES}:open-gop=1"])
def test_a_bag_that_begins_between_key_frames_is_read_from_the_first(tmp_path, encoder, options):
    numbers, remarks = read(write_video_bag(tmp_path / "a", encode(FILM, encoder, options)[3:]))
    assert numbers == [*range(10, 50)]
    assert "skipped: video before the first key frame" in remarks
    assert sum(map(int, re.findall(r"(\d+) skipped", remarks))) == 7


@each_encoder
@pytest.mark.parametrize("options", ["bframes=0", B_FRAMES])
@pytest.mark.parametrize("lost", [14, 20])
def test_no_smeared_picture_follows_a_lost_packet(tmp_path, encoder, options, lost):
    packets = without(encode(FILM, encoder, f"{options}:open-gop=0"), lost)
    numbers, remarks = read(write_video_bag(tmp_path / "a", packets))
    next_key = lost // 10 * 10 + 10
    assert numbers[:11] + numbers[next_key - 50 :] == [*range(11), *range(next_key, 50)]
    assert not {*range(lost, next_key)} & {*numbers}
    assert remarks == f"{49 - len(numbers)} skipped: video that depends on a lost or damaged packet"


@each_encoder
def test_a_lost_b_frame_costs_only_itself(tmp_path, encoder):
    packets = without(encode(FILM, encoder, B_FRAMES), 11)
    assert read(write_video_bag(tmp_path / "a", packets)) == ([*range(11), *range(12, 50)], "")


def test_a_packet_that_is_cut_off_counts_as_lost(tmp_path):
    packets = encode(FILM)
    packets[14] = STAMPS[14], packets[14][1][:40]
    assert read(write_video_bag(tmp_path / "a", packets))[0] == [*range(14), *range(20, 50)]


def test_a_stream_that_refreshes_itself_without_key_frames_recovers(tmp_path):
    packets = without(encode(FILM, options="bframes=0:intra-refresh=1:ref=1"), 14)
    numbers, _ = read(write_video_bag(tmp_path / "a", packets))
    assert numbers[:14] + numbers[-15:] == [*range(14), *range(35, 50)]


def test_parameter_sets_may_come_once_and_in_a_message_of_their_own(tmp_path):
    packets = encode(FILM)
    headers = packets[0][1][: packets[0][1].index(b"\0\0\1\x65")]
    bare = [(s, data[max(0, data.find(b"\0\0\1\x65")) :]) for s, data in without(packets, 14)]
    bag = write_video_bag(tmp_path / "a", [(STAMPS[0], headers), *bare])
    assert read(bag)[0] == [*range(14), *range(20, 50)]


@pytest.mark.parametrize(
    ("options", "pixels"),
    [("keyint=99:cabac=0:8x8dct=0", "yuv420p"), ("keyint=99", "yuv444p10le"), ("slices=3", "gray")],
)
def test_a_loss_is_seen_in_every_profile_and_only_where_there_is_one(options, pixels):
    packets = [data for _, data in encode(FILM, options=f"bframes=0:{options}", pixels=pixels)]
    del packets[36]
    detector = LossDetector()
    assert [n for n, data in enumerate(packets) if detector.follows_loss(data)] == [36]


def test_scaling_lists_are_read_past():
    # High profile with two lists: one that ends at once, and one of sixteen equal entries.
    lists = "1" + "000010001" + "1" + "1" * 16 + "0" * 6
    bits = "01100100" + "0" * 8 + "00011110" + "1" + "010" + "11" + "01" + lists + "011" + "1"
    parameters = b"\0\0\1\x67" + int(bits.ljust(72, "0"), 2).to_bytes(9, "big")
    # Each has a `frame_num` of six bits.
    slices = [b"\0\0\1\x41" + int(f"111{n:06b}1000000", 2).to_bytes(2, "big") for n in (7, 8, 10)]
    detector = LossDetector()
    assert [detector.follows_loss(parameters + data) for data in slices] == [False, False, True]


@pytest.mark.parametrize("topic", ["/camera/image_raw/ffmpeg", "/camera/h264"])
def test_analyze_gives_labels_stamps_and_positions(fer, tmp_path, topic):
    bag = write_video_bag(tmp_path / "a", encode(FILM, options=B_FRAMES), FFMPEG, topic)
    assert fer("analyze", bag, "--output", tmp_path / "a.jsonl").code == 0
    rows = [*map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())]
    assert [row["stamp_ns"] for row in rows[:50]] == STAMPS
    assert (rows[40]["expression"], "position" in rows[40]["faces"][0]) == ("happy", True)


def test_a_source_gets_raw_messages_with_the_bags_stamps_and_calibration(tmp_path):
    bag = write_video_bag(tmp_path / "a", encode(FILM[:12], options=B_FRAMES), COMPRESSED)
    with contextlib.closing(open_stream(str(bag))) as recording:
        messages = [shot.cdr for shot in recording.shots()]
    images = [parse_image(image, recording.compressed) for image, _ in messages]
    assert [image[:2] for image in images] == [(stamp, "optical") for stamp in STAMPS[:12]]
    assert np.abs(images[5].frame.bgr() - FILM[5][1].astype(int)).mean() < 3.5
    assert all(info for _, info in messages)


def test_what_cannot_be_decoded_is_named(fer, tmp_path, monkeypatch):
    other = write_video_bag(tmp_path / "a", [(STAMPS[0], b"\x12\0\x0a")], told="av1")
    keyless = write_video_bag(tmp_path / "b", encode(FILM[:9])[1:])
    assert "'av1' is not H.264 or HEVC" in fer("analyze", other).err
    assert "8 skipped: video before the first key frame" in fer("analyze", keyless).err
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n == "av" else find(n))
    assert "pip install 'av>=" in fer("analyze", keyless).err
