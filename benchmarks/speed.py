"""Time the library by scene, method, encoding and photo size, in CPU time on one thread."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.timing import Step, time_stream
from fer_ros import Recognizer, Settings
from fer_ros.frames.cdr import Frame
from fer_ros.frames.compressed import CompressedFrame
from fer_ros.frames.encodings import RawFrame
from fer_ros.recordings.video import read_video
from fer_ros.settings import METHODS
from fer_ros.tables.markdown import table

FRAMES = 300
MAX_CLIP = 150  # frames
FULL_HD = 1920, 1080


def frames_of(clip: Path) -> list[np.ndarray]:
    frames = zip(range(MAX_CLIP), read_video(clip), strict=False)
    return [cv2.resize(bgr, (640, 480)) for _, (_, bgr) in frames]


def full_hd(bgr: np.ndarray) -> np.ndarray:
    return cv2.copyMakeBorder(cv2.resize(bgr, (1440, 1080)), 0, 0, 240, 240, cv2.BORDER_REPLICATE)


def ours(**settings: Any) -> Step:
    recognizer = Recognizer(Settings(**settings))
    return lambda image, stamp_ns: len(recognizer.process(image, stamp_ns).faces)


def panned(frames: list[np.ndarray]) -> list[np.ndarray]:
    """As from a robot that turns, so that every part of the picture changes."""
    return [np.roll(frame, 3 * abs(n % 60 - 30), 1) for n, frame in enumerate(frames)]


def crowd(frames: list[np.ndarray], columns: int, rows: int) -> list[np.ndarray]:
    """The face's surroundings as tiles of 160 x 120, each at another moment of the clip."""
    x, y, width, height = Recognizer().process_still(frames[0]).faces[0].box
    middle, reach = (x + width / 2, y + height / 2), (round(2.4 * height), round(1.8 * height))
    heads = [cv2.resize(cv2.getRectSubPix(f, reach, middle), (160, 120)) for f in frames[:20]]
    heads += heads[::-1]
    tiles = np.arange(rows * columns).reshape(rows, columns) * 7
    return [
        cv2.vconcat(
            [cv2.hconcat([heads[(n + tile) % len(heads)] for tile in row]) for row in tiles]
        )
        for n in range(len(heads))
    ]


def by_crowd(frames: list[np.ndarray]) -> str:
    rows = [["faces", "found", "onnxruntime: ms a face", "cv2.dnn"]]
    for shape in (2, 2), (5, 4), (20, 10):
        stream, cells = crowd(frames, *shape), []
        for runtime in "onnxruntime", "opencv":
            step = ours(runtime=runtime, max_faces=256, min_face_size=40)
            times, faces = np.transpose(time_stream(step, stream, 75))
            cells.append(f"{times.sum() / faces.sum():.2f}")
        rows.append([str(shape[0] * shape[1]), f"{faces.mean():.0f}", *cells])
    return table(rows)


def encodings(bgr: np.ndarray) -> dict[str, Frame]:
    def raw(encoding: str, pixels: np.ndarray) -> RawFrame:
        return RawFrame(len(bgr), bgr.shape[1], encoding, 0, pixels.strides[0], pixels.tobytes())

    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    return {
        "bgr8": raw("bgr8", bgr),
        "rgb8": raw("rgb8", cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)),
        "bgra8": raw("bgra8", cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA)),
        "mono8": raw("mono8", grey),
        "mono16": raw("mono16", grey.astype(np.uint16) << 4),
        "yuyv": raw("yuyv", np.dstack([grey, np.full_like(grey, 128)])),
        "nv12": raw("nv12", cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)),
        "bayer_rggb8": raw("bayer_rggb8", grey),
        "JPEG": CompressedFrame("jpeg", cv2.imencode(".jpg", bgr)[1].tobytes()),
    }


def mean_ms(step: Step, frames: list[Any], count: int = FRAMES) -> str:
    return f"{np.mean(time_stream(step, frames, count), axis=0)[0]:.2f}"


def by_scene(frames: list[np.ndarray], empty: list[np.ndarray]) -> str:
    scenes = {
        "empty room": lambda: empty,
        "empty room, camera turning": lambda: panned(empty),
        "one face": lambda: frames,
        "one face, camera turning": lambda: panned(frames),
        "one face, 1920x1080": lambda: [*map(full_hd, frames)],
    }
    rows = [["ms a frame", "faces", "onnxruntime: mean", "99%", "cv2.dnn: mean", "99%"]]
    for name, make in scenes.items():
        stream, cells = make(), []
        for runtime in "onnxruntime", "opencv":
            times, faces = np.transpose(time_stream(ours(runtime=runtime), stream, FRAMES))
            cells += [f"{times.mean():.2f}", f"{np.percentile(times, 99):.2f}"]
        rows.append([name, f"{faces.mean():.0f}", *cells])
    return table(rows)


def by_encoding(frames: list[np.ndarray]) -> str:
    def decoding(step: Step) -> Any:
        return lambda frame, stamp_ns: step(frame.image(), stamp_ns)

    rows: list[list[str]] = [["ms a frame", *encodings(frames[0])]]
    for name, stream in ("640x480", frames[:40]), ("1920x1080", [*map(full_hd, frames[:40])]):
        encoded = [*map(encodings, stream)]
        rows.append(
            [name, *(mean_ms(decoding(ours()), [e[k] for e in encoded]) for k in encoded[0])]
        )
    return table(rows)


def by_photo_size(frames: list[np.ndarray]) -> str:
    recognizer, sizes = Recognizer(), [(160, 120), (640, 480), (1920, 1440), (4000, 3000)]

    def still(image: np.ndarray, stamp_ns: int) -> int:
        return len(recognizer.process_still(image).faces)

    cells = (mean_ms(still, [cv2.resize(f, size) for f in frames[::20]], 20) for size in sizes)
    return table([["`process_still`", *(f"{w}x{h}" for w, h in sizes)], ["ms", *cells]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="with one face in every frame")
    parser.add_argument("empty", type=Path, help="a clip without faces")
    args = parser.parse_args()
    frames = frames_of(args.clip)
    methods = [["", *METHODS], ["ms a frame", *(mean_ms(ours(method=m), frames) for m in METHODS)]]
    scenes = by_scene(frames, frames_of(args.empty))
    others = by_crowd(frames), table(methods), by_encoding(frames), by_photo_size(frames)
    print(scenes, *others, sep="\n\n")


if __name__ == "__main__":
    main()
