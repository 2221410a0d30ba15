"""Time `fer analyze` on 640x480 bags of compressed video, and measure its memory."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from fer_ros.demo import scene
from fer_ros.recordings.bags.types import header_message, message_class
from fer_ros.recordings.bags.writer import BagWriter

TOPIC, KIND = "/camera/image_raw/foxglove", "foxglove_msgs/CompressedVideo"
ENCODERS = {"h264": "libx264", "h265": "libx265"}
BITS_PER_SECOND = 2_000_000
NOISE = 3.0  # grey levels; a camera's noise is most of what its encoder spends bits on


def encode_scene(codec: str) -> list[bytes]:
    encoder = av.CodecContext.create(ENCODERS[codec], "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.width, encoder.height, encoder.pix_fmt = scene.WIDTH, scene.HEIGHT, "yuv420p"
    encoder.time_base, encoder.framerate = Fraction(1, scene.RATE), Fraction(scene.RATE)
    encoder.bit_rate, encoder.gop_size = BITS_PER_SECOND, scene.RATE
    encoder.options = {"preset": "veryfast", "tune": "zerolatency"}
    if codec == "h265":
        encoder.options["x265-params"] = "log-level=0"
    random, packets = np.random.default_rng(0), []
    for index, (_, bgr) in enumerate(scene.frames()):
        noisy = bgr + random.normal(0, NOISE, (scene.HEIGHT, scene.WIDTH, 1))
        picture = av.VideoFrame.from_ndarray(noisy.clip(0, 255).astype(np.uint8), "bgr24")
        picture.pts = index
        packets += encoder.encode(picture)
    return [bytes(packet) for packet in packets + encoder.encode(None)]


def write_bag(path: Path, codec: str, packets: list[bytes], seconds: int) -> None:
    """The scene again and again."""
    writer = BagWriter(path, {TOPIC: KIND})
    for index in range(seconds * scene.RATE):
        stamp_ns = 10**9 + index * 10**9 // scene.RATE
        data = np.frombuffer(packets[index % len(packets)], np.uint8)
        message = message_class(KIND)(header_message(stamp_ns, "").stamp, "camera", data, codec)
        writer.write(TOPIC, stamp_ns, message)
    writer.close()


def analyse(bag: Path) -> tuple[float, float]:
    """The whole command's CPU seconds, and its peak memory in MB."""
    # A process's own peak would begin at that of this one, which starts it.
    code = (
        "import sys; from fer_ros.cli import main; code = main(sys.argv[1:]); "
        "print(open('/proc/self/status').read()); sys.exit(code)"
    )
    output = bag.with_suffix(".csv")
    before = os.times()
    status = subprocess.check_output(
        [sys.executable, "-c", code, "analyze", bag, "--output", output], text=True
    )
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])
    return seconds, int(status.partition("VmHWM:")[2].split()[0]) / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, nargs="+", default=[60, 600])
    lengths = parser.parse_args().seconds
    for codec in ENCODERS:
        packets = encode_scene(codec)
        for seconds in lengths:
            with tempfile.TemporaryDirectory() as folder:
                write_bag(bag := Path(folder, "video.mcap"), codec, packets, seconds)
                cpu_seconds, megabytes = analyse(bag)
            speed = f"{seconds / cpu_seconds:.1f} times real time"
            print(f"{codec}, {seconds} s: {speed}, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
