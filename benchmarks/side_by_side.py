"""Time `Recognizer.process` and the peers in turn on each clip, in CPU time on one thread."""

from __future__ import annotations

import argparse
import contextlib
import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.speed import FRAMES, frames_of, ours
from benchmarks.timing import RATE, time_stream
from fer_ros import Recognizer
from fer_ros.tables.markdown import percent, table

Timer = Callable[[Path], list[tuple[float, int]]]
RUNTIMES = {"fer_ros, onnxruntime": "onnxruntime", "fer_ros, cv2.dnn": "opencv"}
SLOW_FRAMES = 30
ROUNDS = 3


@contextlib.contextmanager
def peer(environment: Path, count: int, *arguments: object) -> Iterator[Timer]:
    command = [environment / "bin/python", "-m", "benchmarks.peers", count, *arguments]
    pipe = subprocess.PIPE
    with subprocess.Popen([*map(str, command)], stdin=pipe, stdout=pipe, text=True) as process:

        def time_clip(frames: Path) -> list[tuple[float, int]]:
            assert process.stdout
            print(frames, file=process.stdin, flush=True)
            return [*map(tuple, json.loads(process.stdout.readline()))]

        yield time_clip


def in_this_process(runtime: str) -> Timer:
    return lambda frames: time_stream(ours(runtime=runtime), [*np.load(frames)], FRAMES)


def share_read(clips: Sequence[Path]) -> float:
    """Of the faces that we report, those that were classified anew and not carried over."""
    probabilities = []
    for clip in clips:
        recognizer = Recognizer()
        for index, frame in enumerate(frames_of(clip)):
            faces = recognizer.process(frame, index * 10**9 // RATE).faces
            probabilities += [face.probabilities for face in faces]
    return len({*map(id, probabilities)}) / len(probabilities)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+", help="640 x 480, with one face")
    parser.add_argument("--peers", type=Path, required=True, help="the folder of environments")
    parser.add_argument("--yunet", type=Path, required=True, help="YuNet's 2023mar ONNX file")
    parser.add_argument("--intel", type=Path, required=True, help="Intel's classifier, as .xml")
    args = parser.parse_args()
    share = share_read(args.clips)
    results: dict[str, list[tuple[float, int]]] = defaultdict(list)
    with contextlib.ExitStack() as stack:
        light, start = args.peers / "mediapipe", stack.enter_context

        def bare(*arguments: object) -> Timer:
            return start(peer(light, FRAMES, "bare_blazeface", *arguments))

        timers = {name: in_this_process(runtime) for name, runtime in RUNTIMES.items()} | {
            "MediaPipe BlazeFace + `fer`'s classifier": start(peer(light, FRAMES, "mediapipe")),
            "BlazeFace on bare LiteRT + `fer`'s classifier": bare(1),
            f"The same, classifying {share:.0%} of the frames": bare(share),
            "BlazeFace on bare LiteRT + Intel's classifier": bare(1, args.intel),
            f"The same with Intel's, on {share:.0%} of the frames": bare(share, args.intel),
            "YuNet + `fer`'s classifier": start(peer(light, SLOW_FRAMES, "yunet", args.yunet)),
            "`fer`": start(peer(args.peers / "fer", SLOW_FRAMES, "fer")),
        }
        frames = Path(start(tempfile.TemporaryDirectory()), "frames.npy")
        np.save(frames, frames_of(args.clips[0])[:SLOW_FRAMES])
        for timer in timers.values():
            timer(frames)  # so that nobody is timed while the others are still starting
        for clip in args.clips * ROUNDS:
            np.save(frames, frames_of(clip))
            for name, timer in timers.items():
                results[name] += timer(frames)
    means = {name: np.mean(rows, axis=0)[0] for name, rows in results.items()}
    rows = [["ms a frame", "mean", "99%", "x onnxruntime", "x cv2.dnn", "% of frames with a face"]]
    for name, result in results.items():
        times, faces = np.transpose(result)
        ratios = (f"{means[name] / means[each]:.1f}" for each in RUNTIMES)
        cells = f"{means[name]:.2f}", f"{np.percentile(times, 99):.2f}", *ratios
        rows.append([name, *cells, percent(np.mean(faces > 0), 0)])
    print(table(rows))


if __name__ == "__main__":
    main()
