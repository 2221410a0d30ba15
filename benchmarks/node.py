"""The whole node process at 30 Hz, with someone listening to its words, faces and events."""

from __future__ import annotations

import argparse
import multiprocessing
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from hri_msgs.msg import IdsList

from benchmarks.rig import OUR_SEGMENT, USUAL_SEGMENT, Rig, open_rig, serialised
from benchmarks.speed import FULL_HD, frames_of, full_hd
from fer_ros.messages.ros4hri import FACE_TOPICS
from fer_ros.ros.publishers import message_class
from fer_ros.tables.markdown import table


class Case(NamedTuple):
    large: bool = False
    segment: int = OUR_SEGMENT
    reliable: bool = True
    parameters: tuple[str, ...] = ()


CASES = {
    "640x480": Case(),
    "best effort": Case(reliable=False),
    "on `cv2.dnn`": Case(parameters=("runtime:=opencv",)),
    "ROS4HRI, all five topics heard": Case(parameters=("ros4hri:=true",)),
    "without our profile": Case(segment=USUAL_SEGMENT),
    "without it, best effort": Case(segment=USUAL_SEGMENT, reliable=False),
    "1920x1080": Case(large=True),
    "1920x1080 without our profile": Case(large=True, segment=USUAL_SEGMENT),
}


def hear_faces(rig: Rig) -> None:
    """Subscribe to each face's topics while it is tracked, as a ROS4HRI client does."""
    heard: dict[str, list[object]] = {}

    def follow(tracked: IdsList) -> None:
        for name in {*tracked.ids} - heard.keys():
            heard[name] = [
                rig.node.create_subscription(
                    message_class(kind),
                    f"/humans/faces/{name}/{topic}",
                    lambda _: None,
                    1,
                    raw=True,
                )
                for topic, kind in FACE_TOPICS.items()
            ]
        for name in heard.keys() - {*tracked.ids}:
            for subscription in heard.pop(name):
                rig.node.destroy_subscription(subscription)

    rig.node.create_subscription(IdsList, "/humans/faces/tracked", follow, 1)


def measure(clip: Path, case: Case, seconds: float) -> list[str]:
    frames = frames_of(clip)
    messages = serialised([*map(full_hd, frames)] if case.large else frames)
    with open_rig(case.segment, case.reliable) as rig:
        hear_faces(rig)
        if case.large:
            rig.info.width, rig.info.height = FULL_HD
        started = time.monotonic()
        with rig.fer_node(*case.parameters):
            while not rig.latencies_ms and time.monotonic() < started + 30:
                rig.play(messages, 0)
            first = time.monotonic() - started
            rig.play(messages, 2)
            rig.listen(0.1)
            rig.latencies_ms.clear()
            before = rig.cpu_seconds()
            sent = rig.play(messages, seconds)
            cpu = (rig.cpu_seconds() - before) / seconds
            rig.listen(0.2)
            megabytes = rig.status("VmHWM") * 1024 / 1e6
    latencies = (f"{ms:.1f}" for ms in np.percentile(rig.latencies_ms or [np.nan], [50, 99]))
    lost = f"{sent - len(rig.latencies_ms)} of {sent}"
    return [f"{100 * cpu:.1f}", lost, *latencies, f"{megabytes:.0f}", f"{first:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="with one face in every frame")
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--cases", nargs="+", default=CASES, choices=CASES)
    args = parser.parse_args()
    rows = [
        ["", "% of a core", "frames lost", "latency, ms: median", "99%", "MB", "first result, s"]
    ]
    for name in args.cases:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            rows.append([name, *pool.apply(measure, (args.clip, CASES[name], args.seconds))])
    print(table(rows))


if __name__ == "__main__":
    main()
