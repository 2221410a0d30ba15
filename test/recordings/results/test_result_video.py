import re
import shutil
import subprocess

import numpy as np
import pytest
from scenes import small_film, write_video

from fer_ros.recordings import ffmpeg
from fer_ros.recordings.video import CODECS, read_video

RATE = 8000


@pytest.fixture(params=["the system's", "pip's"], autouse=True)
def program(request, monkeypatch):
    if request.param == "pip's":
        pytest.importorskip("imageio_ffmpeg")
        monkeypatch.setattr(shutil, "which", lambda _: None)
    elif not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")


def run(*arguments):
    return subprocess.run([*ffmpeg._command("info"), *arguments], capture_output=True)


def streams(path):
    return re.findall(r"(?:Video|Audio): (\w+)", run("-i", path).stderr.decode())


def with_a_beep(path, picture_delay=0):
    """Four seconds of film, with a beep 2.0 to 2.3 s after its first picture."""
    silent = write_video(path.with_name("silent.mp4"), small_film(40))
    start = 2 + picture_delay
    beep = f"aevalsrc='sin(3000*t)*between(t,{start},{start + 0.3})':d={start + 2}"
    inputs = "-itsoffset", str(picture_delay), "-i", silent, "-f", "lavfi", "-i", beep
    assert run(*inputs, "-c:v", "copy", "-c:a", "aac", f"file:{path}").returncode == 0
    return path


def beep_and_length(path):
    sound = run("-i", path, *f"-vn -ac 1 -ar {RATE} -f s16le -".split()).stdout
    samples = np.frombuffer(sound, np.int16)
    return np.argmax(samples > 8000) / RATE, len(samples) / RATE


def test_an_mp4_is_what_browsers_play_even_of_an_odd_size(tmp_path):
    film = [(stamp, bgr[:179, :239]) for stamp, bgr in small_film(5)]
    path = write_video(tmp_path / "a.mp4", film)
    assert re.search(rb"Video: h264 .* yuv420p.* 240x180", run("-i", path).stderr)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    frames = [bgr for _, bgr in read_video(path)]
    assert len(frames) == 5
    assert np.abs(frames[3][:179, :239] - film[3][1].astype(int)).mean() < 5


@pytest.mark.parametrize("suffix", CODECS)
def test_a_clean_video_keeps_its_sound(fer, tmp_path, suffix):
    source, clean = with_a_beep(tmp_path / "take: 100%d.mp4"), tmp_path / f"clean{suffix}"
    assert fer("analyze", source, "--clean", "--output", clean).code == 0
    assert beep_and_length(clean) == pytest.approx((2.0, 4.0), abs=0.1)


@pytest.mark.parametrize(("name", "delay"), [("a.mp4", 0), ("a.mkv", 0.7), ("a.mts", 0.7)])
def test_the_sound_is_cut_with_the_picture(fer, tmp_path, name, delay):
    source, clean = with_a_beep(tmp_path / name, delay), tmp_path / "clean.mp4"
    span = "--start", "1.5", "--end", "3"
    assert fer("analyze", source, "--clean", "--output", clean, *span).code == 0
    beep, length = beep_and_length(clean)
    assert (beep, length) == (pytest.approx(0.5, abs=0.03), pytest.approx(1.5, abs=0.1))


def test_an_annotated_video_and_one_of_a_silent_film_have_no_sound(fer, tmp_path):
    source = with_a_beep(tmp_path / "a.mp4")
    fer("analyze", source, "--output", tmp_path / "drawn.mp4")
    fer("analyze", tmp_path / "silent.mp4", "--clean", "--output", tmp_path / "clean.mp4")
    assert streams(tmp_path / "drawn.mp4") == streams(tmp_path / "clean.mp4") == ["h264"]


def test_a_full_disk_is_an_error(tmp_path):
    (path := tmp_path / "a.mkv").symlink_to("/dev/full")
    with pytest.raises(ValueError, match=r"could not write a\.mkv: .*No space left"):
        write_video(path, small_film(5))
