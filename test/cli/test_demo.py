import importlib.util
import subprocess
import sys

import cv2
import pytest

from fer_ros.recordings.video import read_video


def demo(folder, *arguments):
    command = [sys.executable, "-m", "fer_ros.cli", "demo", "--output", folder, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=90)


@pytest.mark.parametrize("flags", [[], ["--no-ros"]])
def test_the_demo_ends_by_itself_with_a_film_and_a_picture(tmp_path, flags):
    (tmp_path / "demo-1.png").write_text("an earlier run")
    done = demo(tmp_path, "--seconds", "6", *flags)
    words = [line.split()[-1] for line in done.stdout.splitlines() if " s  " in line]
    over_ros = not flags and importlib.util.find_spec("rclpy")
    expected = ["neutral", "greet", "happy", "smile_back"] if over_ros else ["neutral", "happy"]
    assert (done.returncode, done.stderr) == (0, "")
    assert [word for word in words if word in expected] == expected
    assert ("over ROS 2" if over_ros else "without ROS") in done.stdout
    assert len([*read_video(tmp_path / "demo-2.mp4")]) >= 180
    assert cv2.imread(str(tmp_path / "demo-2.png")).shape == (480, 640, 3)
    assert (tmp_path / "demo-1.png").read_text() == "an earlier run"


@pytest.mark.parametrize(("source", "cause"), [("none.mp4", "no file"), ("63", "webcam 63")])
def test_a_missing_source_gets_one_line(tmp_path, source, cause):
    done = demo(tmp_path, "--source", source)
    [line] = done.stderr.splitlines()
    assert (done.returncode, cause in line) == (2, True)
