"""Time whole `fer` commands, with their start, on small inputs and large ones."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.speed import frames_of
from benchmarks.timing import RATE
from fer_ros.datasets.fer2013 import LABEL_OF_CODE
from fer_ros.messages.builder import Messages
from fer_ros.recordings.bags.types import message_class
from fer_ros.recordings.bags.writer import BagWriter
from fer_ros.recordings.video import VideoWriter
from fer_ros.settings import METHODS
from fer_ros.tables.markdown import table
from pretraining.ferplus import read_split

# A child's ru_maxrss starts from its parent's, so it reports its own peak.
PROGRAM = """
import atexit, sys
atexit.register(lambda: print(open('/proc/self/status').read()))
from fer_ros.cli import main
sys.exit(main())
"""
Rows = Iterator[list[str]]


def fer(*arguments: object) -> str:
    """CPU seconds, and peak megabytes."""
    before, command = sum(os.times()[2:4]), [sys.executable, "-c", PROGRAM, *map(str, arguments)]
    status = subprocess.check_output(command, text=True).split()
    megabytes = int(status[status.index("VmHWM:") + 1]) * 1024 / 1e6
    return f"{sum(os.times()[2:4]) - before:.2f} s, {megabytes:.0f} MB"


def write_bag(path: Path, frames: list[np.ndarray], seconds: int, jpeg: bool) -> Path:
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
    return path


def write_video(path: Path, frames: list[np.ndarray], seconds: int) -> Path:
    writer = VideoWriter(path)
    for index, frame in enumerate(islice(cycle(frames), seconds * RATE)):
        writer.write(index / RATE, frame)
    writer.close()
    return path


def analyze(frames: list[np.ndarray], folder: Path, lengths: list[int]) -> Rows:
    def on_each(name: str, inputs: list[Path], output: str) -> list[str]:
        return [name, *(fer("analyze", i, "--output", folder / output, "--force") for i in inputs)]

    yield ["`fer analyze`", *(f"{seconds} s of 640x480" for seconds in lengths)]
    for suffix in ".mcap", ".db3":
        bags = [write_bag(folder / f"{n}{suffix}", frames, n, jpeg=False) for n in lengths]
        yield on_each(f"raw {suffix} to JSONL", bags, "r.jsonl")
        for bag in bags:
            bag.unlink()
    videos = [write_video(folder / f"{n}.mp4", frames, n) for n in lengths]
    yield on_each("MP4 to JSONL", videos, "r.jsonl")
    bags = [write_bag(folder / f"{n}.mcap", frames, n, jpeg=True) for n in lengths]
    for suffix in "jsonl", "csv", "mcap", "mp4":
        yield on_each(f"JPEG bag to .{suffix}", bags, f"r.{suffix}")


def report(frames: list[np.ndarray], folder: Path, lengths: list[int]) -> Rows:
    cells = []
    for seconds in lengths:
        bag, labels = write_bag(folder / "r.mcap", frames, seconds, jpeg=True), folder / "l.csv"
        words = zip(range(0, seconds, 5), cycle(["neutral", "happy", "sad"]))
        labels.write_text("".join(f"{start},{start + 4},{word}\n" for start, word in words))
        cells.append(fer("evaluate", bag, "--labels", labels, "--report", folder / "r.html"))
        bag.unlink()
    yield ["`fer evaluate --report`", *(f"{seconds} s of JPEG" for seconds in lengths)]
    yield ["a label every 5 s", *cells]


def learn(ferplus: Path, folder: Path, counts: list[int]) -> Rows:
    """On FER2013's training pictures, with every tenth as the set's own test part."""
    split, tables = read_split(ferplus, "train"), [folder / f"{count}.csv" for count in counts]
    for path, count in zip(tables, counts, strict=True):
        pictures = enumerate(islice(cycle(zip(split.images, split.fer2013, strict=True)), count))
        lines = (
            f"{LABEL_OF_CODE.index(target)},{' '.join(map(str, image.ravel().tolist()))},"
            f"{'Training' if number % 10 else 'PrivateTest'}\n"
            for number, (image, target) in pictures
        )
        path.write_text("emotion,pixels,Usage\n" + "".join(lines))
    common = "--classes", "neutral", "happy", "sad", "angry", "surprised", "scared"
    yield ["", *(f"{count} pictures" for count in counts)]
    for method in METHODS:
        flags = "--method", method, "--output", folder / "m.fer", *common
        yield [f"`fer train`, {method}", *(fer("train", path, *flags) for path in tables)]
    yield [
        "`fer evaluate`",
        *(fer("evaluate", path, "--embedded", "--part", "train") for path in tables),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="with one face in every frame")
    parser.add_argument("--analyze", type=int, nargs="*", default=[], metavar="SECONDS")
    parser.add_argument("--report", type=int, nargs="*", default=[], metavar="SECONDS")
    parser.add_argument("--learn", type=int, nargs="*", default=[], metavar="PICTURES")
    parser.add_argument("--ferplus", type=Path, help="the folder with FER+, for --learn")
    args = parser.parse_args()
    frames = frames_of(args.clip)
    frames += frames[::-1]
    print("fer --help:", fer("--help"))
    with tempfile.TemporaryDirectory() as folder:
        for sizes, rows in (
            (args.analyze, analyze(frames, Path(folder), args.analyze)),
            (args.report, report(frames, Path(folder), args.report)),
            (args.learn, learn(args.ferplus, Path(folder), args.learn)),
        ):
            if sizes:
                print("", table(rows), sep="\n", flush=True)


if __name__ == "__main__":
    main()
