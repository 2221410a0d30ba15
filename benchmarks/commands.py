"""Time whole `fer` commands, with their start, on small inputs and large ones."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from benchmarks.speed import frames_of
from benchmarks.timing import RATE
from fer_ros.datasets.fer2013 import LABEL_OF_CODE
from fer_ros.recordings.bags.types import header_message, message_class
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
    return write_messages(path, kind, islice(cycle(bodies), seconds * RATE))


def write_h264_bag(path: Path, frames: list[np.ndarray], seconds: int) -> Path:
    """As a camera encodes: no B frames, and a key frame every second."""
    encoder: Any = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = frames[0].shape[:2]
    encoder.pix_fmt, encoder.time_base, encoder.gop_size = "yuv420p", Fraction(1, RATE), RATE
    encoder.options = {"preset": "veryfast", "tune": "zerolatency"}
    bodies = [
        ("h264", np.frombuffer(bytes(packet), np.uint8))
        for frame in frames
        for packet in encoder.encode(av.VideoFrame.from_ndarray(frame, format="bgr24"))
    ]
    kind = "sensor_msgs/CompressedImage"
    return write_messages(path, kind, islice(cycle(bodies), seconds * RATE))


def write_messages(path: Path, kind: str, bodies: Iterable[tuple[Any, ...]]) -> Path:
    """With an event every ten seconds."""
    writer = BagWriter(path, {"/image": kind, "/events": "std_msgs/String"})
    for index, body in enumerate(bodies):
        stamp_ns = 10**9 + index * 10**9 // RATE
        header = header_message(stamp_ns, "camera")
        writer.write("/image", stamp_ns, message_class(kind)(header, *body))
        if index % (10 * RATE) == 3 * RATE:
            writer.write("/events", stamp_ns, message_class("std_msgs/String")("error"))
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


def summarise(frames: list[np.ndarray], folder: Path, lengths: list[int]) -> Rows:
    """One H.264 bag of each length, and a study of forty of the first."""
    bags = [write_h264_bag(folder / f"h264_{n}.mcap", frames, n) for n in lengths]
    rows = ["recording,participant,condition"]
    for number in range(40):
        os.link(bags[0], folder / f"part{number}.mcap")
        rows.append(f"part{number}.mcap,p{number // 2},{'ab'[number % 2]}")
    (folder / "study.csv").write_text("\n".join(rows))
    summary = "--summary", folder / "s.csv"
    report = *summary, "--report", folder / "s.html", "--events", "/events"
    yield ["`fer analyze` of H.264", *(f"{n} s" for n in lengths), f"40 x {lengths[0]} s"]
    for name, flags in ("no output", ()), ("summary", summary), ("and report, events", report):
        several = sorted(folder.glob("part*.mcap")) if not flags else [folder / "study.csv"]
        runs = [*([bag] for bag in bags), several]
        yield [name, *(fer("analyze", *inputs, *flags, "--force") for inputs in runs)]


def report(frames: list[np.ndarray], folder: Path, lengths: list[int]) -> Rows:
    cells = []
    for seconds in lengths:
        bag, labels = write_bag(folder / "r.mcap", frames, seconds, jpeg=True), folder / "l.csv"
        words = zip(range(0, seconds, 5), cycle(["neutral", "happy", "sad"]))
        labels.write_text("".join(f"{start},{start + 4},{word}\n" for start, word in words))
        flags = "--labels", labels, "--report", folder / "r.html", "--force"
        cells.append(fer("evaluate", bag, *flags))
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
        flags = "--method", method, "--output", folder / "m.fer", "--force", *common
        yield [f"`fer train`, {method}", *(fer("train", path, *flags) for path in tables)]
    yield [
        "`fer evaluate`",
        *(fer("evaluate", path, "--embedded", "--part", "train") for path in tables),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="with one face in every frame")
    parser.add_argument("--analyze", type=int, nargs="*", default=[], metavar="SECONDS")
    parser.add_argument("--summary", type=int, nargs="*", default=[], metavar="SECONDS")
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
            (args.summary, summarise(frames, Path(folder), args.summary)),
            (args.report, report(frames, Path(folder), args.report)),
            (args.learn, learn(args.ferplus, Path(folder), args.learn)),
        ):
            if sizes:
                print("", table(rows), sep="\n", flush=True)


if __name__ == "__main__":
    main()
