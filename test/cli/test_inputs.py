"""Recordings and photos as users have them. Each shows one smiling person."""

import csv
import json
import os
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from scenes import EMPTY, SECOND, SMILING, small_film, write_bag, write_video

from fer_ros import Recognizer
from fer_ros.frames.encodings import RawFrame
from fer_ros.recordings.video import read_video

pytest.importorskip("rosbags")
FILM = small_film()


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def analyse(fer):
    def analyse(*inputs):
        done = fer("analyze", *inputs, "--output", "out/r.jsonl", "--force")
        return done, [json.loads(line) for line in Path("out/r.jsonl").read_text().splitlines()]

    return analyse


@pytest.mark.parametrize("oddity", ["unindexed", "no message index", "unknown definition"])
def test_a_sound_mcap_file_is_read_whole_and_without_a_warning(analyse, oddity):
    from mcap.reader import make_reader
    from mcap.writer import IndexType, Writer

    with next(write_bag(Path("plain"), FILM, storage="mcap").glob("*.mcap")).open("rb") as file:
        rows = [*make_reader(file).iter_messages()]
    options = {
        "unindexed": {"use_chunking": False},
        "no message index": {"index_types": IndexType.CHUNK},
    }
    with Path("odd.mcap").open("wb") as file:
        writer = Writer(file, **options.get(oddity, {}))
        writer.start("ros2")
        if oddity == "unindexed":
            rows[5], rows[6] = rows[6], rows[5]
        if oddity == "unknown definition":
            event = writer.register_schema("std_srvs/srv/Trigger_Event", "unknown", b"")
            writer.add_message(writer.register_channel("/event", "cdr", event), 0, b"\0\1\0\0", 0)
        schema = writer.register_schema(rows[0][0].name, rows[0][0].encoding, rows[0][0].data)
        channel = writer.register_channel("/image", "cdr", schema)
        for *_, message in rows:
            writer.add_message(channel, message.log_time, message.data, message.log_time)
        writer.finish()
    done, frames = analyse("odd.mcap")
    assert (done.err, len(frames), frames[-1]["addressee"], frames[-1]["seconds"]) == (
        "",
        20,
        1,
        1.9,
    )


def test_of_one_camera_in_several_transports_the_raw_one_is_taken(analyse):
    from fer_ros.recordings.sources import open_recording

    topics = [f"/camera/image_raw{end}" for end in ("/zstd", "/compressed", "", "/compressedDepth")]
    assert open_recording(write_bag(Path("all"), FILM, topics)).topic == "/camera/image_raw"
    assert open_recording(write_bag(Path("two"), FILM, topics[:2])).topic == topics[1]


def test_photos_are_known_by_their_content_and_nothing_is_passed_over_in_silence(analyse):
    Path("photos").mkdir()
    for name, kind in ("a.png", "PNG"), ("b.jfif", "JPEG"), ("c", "PNG"), ("d.happy", "BMP"):
        Image.fromarray(SMILING[..., ::-1]).save(f"photos/{name}", kind)
    Path("photos/e.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(99))
    Path("photos/notes.txt").write_text("mine")
    done, frames = analyse("photos")
    assert [frame["expression"] for frame in frames] == ["happy"] * 4
    assert (done.code, "e.heic" in done.err, "notes.txt" in done.err) == (1, True, True)
    assert analyse("photos/d.happy")[1][0]["expression"] == "happy"
    assert analyse("photos/e.heic")[0].code == 2


def test_a_folder_that_cannot_be_read_costs_only_itself(analyse, monkeypatch):
    Path("disk/lost+found").mkdir(parents=True)
    cv2.imwrite("disk/a.png", SMILING)
    write_video(Path("disk/v.avi"), FILM)
    listing = Path.iterdir

    def as_a_user_who_is_not_root(folder):
        if folder.name == "lost+found":
            raise PermissionError(13, "Permission denied")
        return listing(folder)

    monkeypatch.setattr(Path, "iterdir", as_a_user_who_is_not_root)
    done, frames = analyse("disk")
    assert (len(frames), "lost+found (Permission denied)" in done.err) == (21, True)


def test_a_name_that_is_not_utf_8(fer):
    video = write_video(Path(os.fsdecode(b"caf\xe9.avi")), FILM)
    assert "happy" in fer("analyze", video, "--output", "{name}.mp4").out
    assert len([*read_video(video.with_suffix(".mp4"))]) > 50


def test_pixels_that_are_not_square_are_stretched_as_a_player_does():
    video = write_video(Path("v.mp4"), [(stamp, frame[:, ::2]) for stamp, frame in FILM])
    content = bytearray(video.read_bytes())
    # The track's header ends with the size at which it is shown.
    struct.pack_into(">I", content, content.rindex(b"tkhd") + 80, 240 << 16)
    video.write_bytes(content.replace(b"pasp", b"free"))
    assert {frame.shape for _, frame in read_video(video)} == {(180, 240, 3)}


def test_a_covered_sixteen_bit_camera_is_too_dark():
    noise = np.random.default_rng(0).normal(120, 20, (240, 320)).astype("<u2")
    seen = Recognizer().process(RawFrame(240, 320, "mono16", 0, 640, noise.tobytes()).image(), 0)
    assert (seen.expression, seen.reason) == ("unknown", "too_dark")


def test_a_frame_without_a_face_has_a_row(fer):
    write_video(Path("v.avi"), [(n * SECOND // 10, SMILING if n > 3 else EMPTY) for n in range(10)])
    fer("analyze", "v.avi", "--output", "r.csv")
    rows = [*csv.DictReader(Path("r.csv").read_text().splitlines())]
    assert len(rows) == 10
    assert (rows[1]["seconds"], {*[*rows[1].values()][3:-1]}, rows[-1]["id"]) == ("0.1", {""}, "1")
    assert rows[1]["word"] == "nobody"


def test_a_manifest_names_what_it_does_not_use_or_uses_twice(fer):
    write_video(Path("v.avi"), FILM)
    Path("l.csv").write_text("0.5,1.9,happy\n")
    Path("m.csv").write_text(
        "recording,labels,participant,conditon\nv.avi,l.csv,a,x\nv.avi,l.csv,b,y\n"
    )
    err = fer("evaluate", "m.csv").err
    assert "these columns are not used: conditon" in err
    assert "line 3: v.avi is also on line 2" in err


def test_a_label_with_a_stray_mark_is_no_new_class(fer):
    Path("set.csv").write_text("path,label\na.png,happy\nb.png,happy.\n")
    assert "line 3: is the label 'happy.' meant as 'happy'?" in fer("evaluate", "set.csv").err
