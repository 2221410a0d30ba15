"""Time the pipeline and `fer analyze` on a clip, in CPU time on one thread."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from fer_ros import Recognizer, Settings
from fer_ros.evaluation.text import table
from fer_ros.faces.finder import Finder
from fer_ros.media import scene
from fer_ros.media.bags.types import message_class
from fer_ros.media.bags.writer import BagWriter
from fer_ros.media.messages import Messages
from fer_ros.media.video import read_video
from fer_ros.methods import load_classifier
from fer_ros.settings import METHODS

RATE = 30
FRAMES = 1500


def time_stream(frames: list[np.ndarray], settings: Settings) -> list[str]:
    recognizer, times = Recognizer(settings), []
    for index, frame in zip(range(FRAMES), cycle(frames)):
        started = time.process_time()
        recognizer.process(frame, index * 10**9 // RATE)
        times.append(1000 * (time.process_time() - started))
    return [f"{np.mean(times):.2f}", f"{np.percentile(times, 99):.2f}"]


def time_method(frames: list[np.ndarray], method: str) -> str:
    finder, classifier = Finder(Settings()), load_classifier(Settings(method=method))
    faces = [(frame, finder.search(frame)[:1]) for frame in frames]
    started = time.process_time()
    for frame, readings in faces:
        classifier.probabilities(frame, readings)
    return f"{1000 * (time.process_time() - started) / len(faces):.2f}"


def write_bag(path: Path, frames: list[np.ndarray], seconds: int, jpeg: bool) -> None:
    kind = "sensor_msgs/CompressedImage" if jpeg else "sensor_msgs/Image"
    bodies = [
        ("jpeg", cv2.imencode(".jpg", f)[1].ravel())
        if jpeg
        else (*f.shape[:2], "bgr8", 0, f.strides[0], f.ravel())
        for f in frames
    ]
    writer = BagWriter(path, {"/image": kind})
    for index, body in zip(range(seconds * RATE), cycle(bodies)):
        stamp_ns = 10**9 + index * 10**9 // RATE
        header = Messages(message_class, "").header(stamp_ns, "camera")
        writer.write("/image", stamp_ns, message_class(kind)(header, *body))
    writer.close()


def time_analyze(frames: list[np.ndarray], suffix: str, jpeg: bool, seconds: int) -> list[str]:
    """Of the whole command, with its start."""
    with tempfile.TemporaryDirectory() as folder:
        write_bag(bag := Path(folder, f"in{suffix}"), frames, seconds, jpeg)
        os.sync()
        # A child's ru_maxrss starts from its parent's, so it reports its own peak.
        code = "from fer_ros.cli import main; main(); print(open('/proc/self/status').read())"
        command = [sys.executable, "-c", code, "analyze", str(bag), f"--output={folder}/r.jsonl"]
        before, started = sum(os.times()[2:4]), time.monotonic()
        status = subprocess.check_output(command, text=True).split()
        cpu, wall = sum(os.times()[2:4]) - before, time.monotonic() - started
    peak_mb = int(status[status.index("VmHWM:") + 1]) / 1000
    return [f"{seconds / cpu:.1f}", f"{seconds / wall:.1f}", f"{peak_mb:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="640 x 480, with one face in every frame")
    parser.add_argument("--bag-seconds", type=int, nargs="*", default=[60, 600])
    args = parser.parse_args()
    frames = [frame for _, frame in read_video(args.clip)]
    frames += frames[::-1]  # so that the loop has no cut
    streams = {
        "one face": frames,
        "empty room": [scene.compose([])],
        "four faces, 1280x960": [np.tile(frame, (2, 2, 1)) for frame in frames],
        "one face, 1440x1080": [cv2.resize(frame, (1440, 1080)) for frame in frames],
    }
    rows = [["ms a frame", "onnxruntime: mean", "99%", "cv2.dnn: mean", "99%"]]
    for name, stream in streams.items():
        runtimes = Settings(runtime="onnxruntime"), Settings(runtime="opencv")
        rows.append([name, *(cell for each in runtimes for cell in time_stream(stream, each))])
    print(table(rows), end="\n\n")
    print(table([["", *METHODS], ["ms a face", *(time_method(frames, m) for m in METHODS)]]))
    rows = [["bag", "seconds", "x real time: CPU", "wall", "peak MB"]]
    for seconds in args.bag_seconds:
        for name, suffix, jpeg in (
            ("raw", ".mcap", False),
            ("raw", ".db3", False),
            ("JPEG", ".mcap", True),
        ):
            rows.append(
                [f"{name}, {suffix}", str(seconds), *time_analyze(frames, suffix, jpeg, seconds)]
            )
    print("", table(rows), sep="\n")


if __name__ == "__main__":
    main()
