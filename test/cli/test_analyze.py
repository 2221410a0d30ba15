import csv
import json
import struct

import cv2
import numpy as np
import pytest
from scenes import SECOND, SMILING, in_turn, small_film, write_bag

from fer_ros.recordings.video import VideoWriter, read_video

pytest.importorskip("rosbags")
FILM = small_film()


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def rows(path):
    return [*csv.DictReader(path.read_text().splitlines())]


@pytest.fixture
def bag(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_bag(tmp_path / "run", FILM)


def test_each_format_tells_the_same_story_and_two_runs_are_identical(fer, bag, tmp_path):
    from rosbags.highlevel import AnyReader

    names = "r.jsonl", "r.csv", "r.mcap"
    command = "analyze", bag, *(f"--output={name}" for name in names), "--episodes", "e.csv"
    assert fer(*command).code == 0
    first = [(tmp_path / name).read_bytes() for name in names]
    assert fer(*command, "--force").code == 0
    assert first == [(tmp_path / name).read_bytes() for name in names]

    frames = lines(tmp_path / "r.jsonl")
    assert [frame["stamp_ns"] for frame in frames] == [stamp for stamp, _ in FILM]
    labels = [frame["faces"][0]["expression"] for frame in frames]
    assert in_turn(labels) == ["happy"]
    assert [row["expression"] for row in rows(tmp_path / "r.csv")] == labels
    assert [(r["expression"], int(r["frames"])) for r in rows(tmp_path / "e.csv")] == [
        (label, labels.count(label)) for label in ["happy"]
    ]
    with AnyReader([tmp_path / "r.mcap"]) as reader:
        heard = [(c.topic, reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()]
    words = [message.data for topic, message in heard if topic == "/fer/expression"]
    events = [m.results[0].hypothesis.class_id for topic, m in heard if topic == "/fer/events"]
    assert words == [*(frame["expression"] for frame in frames), "no_camera"]
    assert events == ["appeared", "happy", "left"]


def test_the_videos_time_is_true_across_dropped_frames(fer, bag, tmp_path):
    gappy = [
        (stamp, image if index < 5 else 255 - image) for index, (stamp, image) in enumerate(FILM)
    ]
    write_bag(tmp_path / "gappy", gappy[:5] + gappy[15:])
    fer("analyze", "gappy", "--output", "clean.mp4", "--clean")
    fer("analyze", "gappy", "--output", "drawn.mp4")
    clean, drawn = ([*read_video(tmp_path / f"{name}.mp4")] for name in ("clean", "drawn"))
    errors = [np.abs(frame - FILM[4][1].astype(int)).mean() for _, frame in clean]
    assert next(s for (s, _), e in zip(clean, errors, strict=True) if e > 50) == pytest.approx(
        1.5 * SECOND, rel=0.01
    )
    assert errors[30] < 6 < np.abs(drawn[30][1] - FILM[4][1].astype(int)).mean()


def test_zero_stamps_a_dead_camera_and_a_loop_are_treated_as_the_node_treats_them(
    fer, bag, tmp_path
):
    write_bag(tmp_path / "zero", [(0, image, stamp) for stamp, image in FILM])
    write_bag(tmp_path / "dead", FILM[:5] + FILM[15:])
    write_bag(tmp_path / "loop", [(s, i, n * SECOND // 10) for n, (s, i) in enumerate(FILM * 2)])
    fer("analyze", "zero", "dead", "loop", "--output", "{name}.jsonl")
    zero, dead, loop = (lines(tmp_path / f"{name}.jsonl")[-1] for name in ("zero", "dead", "loop"))
    assert (zero["stamp_ns"], zero["expression"]) == (0, "happy")
    assert (dead["addressee"], loop["addressee"], loop["seconds"]) == (2, 2, 3.9)


def test_a_span_and_the_nodes_parameter_file(fer, bag, tmp_path):
    (tmp_path / "p.yaml").write_text("/**:\n  ros__parameters:\n    min_label_size: 500\n")
    fer(
        "analyze",
        bag,
        "--start",
        "0.5",
        "--end",
        "0:01",
        "--params-file",
        "p.yaml",
        "--output",
        "r.jsonl",
    )
    frames = lines(tmp_path / "r.jsonl")
    assert [frame["seconds"] for frame in frames] == [0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    assert frames[-1]["faces"][0]["reason"] == "too_small"


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_of_everything_with_one_bad_input(fer, bag, tmp_path, jobs):
    writer = VideoWriter(tmp_path / "clip.avi", 10)
    for index, (_, image) in enumerate(FILM):
        writer.write(index / 10, image)
    writer.close()
    (tmp_path / "broken.mp4").write_bytes(b"nothing")
    cv2.imwrite("=cmd.png", SMILING)
    done = fer("analyze", ".", "--output", "out/all.csv", "--jobs", jobs)
    assert (done.code, "broken.mp4" in done.err) == (1, True)
    assert in_turn(row["source"] for row in rows(tmp_path / "out/all.csv")) == [
        "clip.avi",
        "run",
        "'=cmd.png",
    ]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["all.csv"]


def test_a_photo_is_turned_as_its_exif_says(fer, bag, tmp_path):
    jpeg = cv2.imencode(".jpg", cv2.rotate(SMILING, cv2.ROTATE_90_COUNTERCLOCKWISE))[1].tobytes()
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    (tmp_path / "a.jpg").write_bytes(
        jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:]
    )
    fer("analyze", "a.jpg", "--output", "r.jsonl")
    assert lines(tmp_path / "r.jsonl")[0]["expression"] == "happy"


def test_inputs_and_other_peoples_files_are_never_replaced(fer, bag, tmp_path):
    file = next(bag.glob("*.db3"))
    before = file.read_bytes()
    assert "is an input" in fer("analyze", bag, "--output", file, "--force").err
    assert "is an input" in fer("analyze", file, "--output", bag, "--force").err
    (tmp_path / "labels.csv").write_text("start,end,label\n")
    assert "--force" in fer("analyze", bag, "--output", "labels.csv").err
    assert (file.read_bytes(), (tmp_path / "labels.csv").read_text()) == (
        before,
        "start,end,label\n",
    )


def test_a_failed_run_leaves_nothing(fer, bag, tmp_path):
    done = fer(
        "analyze", bag, "--start", 99, "--output", "r.jsonl", "--output", "r.mp4", "--output", "b"
    )
    assert (done.code, "it lasts 1.9 s" in done.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]
