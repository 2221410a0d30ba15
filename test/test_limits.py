"""Past a limit comes a named refusal, within a cap on memory and time; a full disk loses nothing."""

import os
import resource
import struct
import subprocess
import sys
import zipfile
import zlib

import cv2
import numpy as np
import pytest
from scenes import SMILING, small_film, write_bag, write_video

from fer_ros import Settings
from fer_ros.frames.encodings import BadFrameError, RawFrame

CAPS = {resource.RLIMIT_DATA: 900 << 20, resource.RLIMIT_CPU: 30}


def capped(*arguments, caps=CAPS, code=2):
    def apply():
        for name, value in caps.items():
            resource.setrlimit(name, (value, value))

    # Without -B, a cap on the size of files would leave cut-off bytecode behind.
    command = [sys.executable, "-B", "-m", "fer_ros.cli", *map(str, arguments)]
    # The tests' own process has set the node's lower limits.
    fresh = {name: value for name, value in os.environ.items() if "OPENCV_IO" not in name}
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=apply, env=fresh)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
    return done.stderr + done.stdout


def claiming(suffix, width, height):
    content = bytearray(cv2.imencode(suffix, np.zeros((8, 8), np.uint8))[1])
    if suffix == ".png":
        struct.pack_into(">II", content, 16, width, height)
        struct.pack_into(">I", content, 29, zlib.crc32(content[12:29]))
    else:
        struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, height, width)
    return content


@pytest.mark.parametrize(
    ("suffix", "width", "height"),
    [(".jpg", 30000, 30000), (".png", 30000, 30000), (".png", 900000, 9)],
)
def test_a_header_that_claims_too_many_pixels(tmp_path, suffix, width, height):
    (photo := tmp_path / f"huge{suffix}").write_bytes(claiming(suffix, width, height))
    assert "its header claims more than" in capped("analyze", photo)


@pytest.mark.parametrize(("width", "height"), [(9000, 9000), (2**24, 4), (2**32 - 1, 2**32 - 1)])
def test_a_raw_frame_of_too_many_pixels(width, height):
    with pytest.raises(BadFrameError, match="the limits are"):
        RawFrame(height, width, "mono8", 0, width, b"").image()


def test_too_many_faces():
    with pytest.raises(ValueError, match="max_faces must be from 1 to 256"):
        Settings(max_faces=257)


def test_a_model_file_that_unpacks_to_too_much(tmp_path):
    with zipfile.ZipFile(bomb := tmp_path / "m.fer", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.npy", bytes(1000))
        archive.filelist[0].file_size = 2**31 - 1
    assert "unpacks to more than 1024 MiB" in capped("analyze", tmp_path, "--model", bomb)


def test_too_many_rows_of_labels(tmp_path):
    (labels := tmp_path / "l.csv").write_text("start,end,label\n" + "1,2,happy\n" * 10**6)
    assert "more than 1000000 rows" in capped("evaluate", tmp_path / "v.avi", "--labels", labels)


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv", "r.mp4", "r.avi", "r.mcap", "r.db3"])
def test_a_write_that_fails_half_way_keeps_the_earlier_result(tmp_path, name):
    if name.endswith(("mcap", "db3")):
        pytest.importorskip("rosbags")
    video, output = write_video(tmp_path / "v.avi", small_film()), tmp_path / name
    output.write_text("earlier")
    capped("analyze", video, "--output", output, "--force", caps={resource.RLIMIT_FSIZE: 1500})
    assert output.read_text() == "earlier"
    assert {*tmp_path.iterdir()} == {video, output}


def test_a_photo_within_the_limit_is_read_under_the_cap(tmp_path):
    grey = cv2.cvtColor(SMILING, cv2.COLOR_BGR2GRAY)
    cv2.imwrite(str(photo := tmp_path / "108_megapixels.jpg"), cv2.resize(grey, (12000, 9000)))
    assert "happy 100%" in capped("analyze", photo, code=0)


@pytest.mark.parametrize(("storage", "compression"), [("sqlite3", "message"), ("mcap", "storage")])
def test_a_message_that_unpacks_to_too_much(tmp_path, storage, compression):
    pytest.importorskip("rosbags")
    frames = [(1, np.zeros((10000, 10000, 3), np.uint8))]
    bag = write_bag(tmp_path / "bomb", frames, storage=storage, compression=compression)
    assert "takes more than 256 MiB" in capped("analyze", bag)
