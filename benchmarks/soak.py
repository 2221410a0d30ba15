"""Long runs and faults, too slow for CI. Each prints what it saw, and exits 1 if that is bad."""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter
from itertools import cycle, islice

import cv2
import numpy as np

from benchmarks import faults
from benchmarks.node import hear_faces
from benchmarks.rig import MEMORY, open_rig, process_status, serialised
from fer_ros import Recognizer
from fer_ros.demo import scene
from fer_ros.labels import APPEARED, LEFT

MAX_GROWTH_MB = 5.0
SAMPLES = 20


def visits(width: int, height: int) -> list[np.ndarray]:
    """The demo scene and then an empty room, so that each round has two whole visits."""
    frames = [
        cv2.resize(bgr, (width, height), interpolation=cv2.INTER_AREA) for _, bgr in scene.frames()
    ]
    return frames + frames[-1:] * 4 * scene.RATE


def is_flat(kibibytes: list[int]) -> bool:
    """From the end of the first twentieth of the run, by which all buffers exist."""
    megabytes = np.array(kibibytes) * 1024 / 1e6
    print("MB:", *megabytes.round(1))
    return bool(megabytes.max() - megabytes[0] < MAX_GROWTH_MB)


def many_frames(count: int) -> bool:
    recognizer, frames, memory = Recognizer(), enumerate(cycle(visits(240, 180))), []
    events: Counter[str] = Counter()
    for _ in range(SAMPLES):
        for index, frame in islice(frames, count // SAMPLES):
            events.update(
                e.kind for e in recognizer.process(frame, index * 10**9 // scene.RATE).events
            )
        memory.append(process_status(os.getpid(), MEMORY))
    events.update(event.kind for event in recognizer.finish(0).events)
    print(f"{count} frames: {dict(events)}")
    return is_flat(memory) and events[APPEARED] == events[LEFT] > 0


def live(minutes: float) -> bool:
    frames = visits(640, 480)
    messages, memory, resources = serialised(frames)[: len(frames)], [], Counter[tuple[int, ...]]()
    with open_rig() as rig, rig.fer_node("ros4hri:=true"):
        hear_faces(rig)
        rounds, sent = max(2, round(minutes * 60 * scene.RATE / len(frames))), 0
        for _ in range(rounds):
            sent += rig.play(messages, len(frames) / scene.RATE)
            memory.append(rig.status(MEMORY))
            resources[rig.resources()] += 1
        events = Counter(event.results[0].hypothesis.class_id for event in rig.events)
        print(f"{sent} frames sent, {len(rig.latencies_ms)} answered: {dict(events)}")
    print("Rounds by threads, open files and publishers at their end:", dict(resources))
    flat = is_flat(memory[rounds // SAMPLES :: max(1, rounds // SAMPLES)])
    return flat and len(resources) == 1 and events[APPEARED] == events[LEFT] > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    runs = parser.add_mutually_exclusive_group(required=True)
    runs.add_argument("--frames", type=int, help="through the library")
    runs.add_argument("--minutes", type=float, help="of the live node, with ROS4HRI")
    runs.add_argument("--faults", action="store_true", help="one after another, on one live node")
    args = parser.parse_args()
    if args.faults:
        sys.exit(not faults.survives_all())
    sys.exit(not (many_frames(args.frames) if args.frames else live(args.minutes)))


if __name__ == "__main__":
    main()
