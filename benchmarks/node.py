"""The whole node process at 30 Hz, with someone listening to its words, faces and events."""

from __future__ import annotations

import argparse
import multiprocessing
import time
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

import cv2
import numpy as np
from hri_msgs.msg import IdsList

from benchmarks.rig import FER_NODE, OUR_SEGMENT, USUAL_SEGMENT, Rig, open_rig, serialised
from benchmarks.speed import FULL_HD, frames_of, full_hd
from fer_ros import Recognizer
from fer_ros.messages.ros4hri import FACE_TOPICS
from fer_ros.ros.publishers import message_class
from fer_ros.tables.markdown import table

# The least that any rclpy node pays for these images. It prints nothing and publishes nothing.
IDLE_SUBSCRIBER = """
from fer_ros.process import tune_process
tune_process()
import contextlib, rclpy, sys
from sensor_msgs.msg import Image
rclpy.init(args=sys.argv)
node = rclpy.create_node("idle")
node.create_subscription(Image, "image", lambda message: None, 1, raw=True)
with contextlib.suppress(rclpy.executors.ExternalShutdownException, RuntimeError):
    rclpy.spin(node)
node.destroy_node()
"""
FLOOR = "a raw subscriber that does nothing"
CROWD_RATE = 5  # frames a second
OTHER_TOPICS = {
    "/fer/addressee": "vision_msgs/Detection2D",
    "/fer/actions": "vision_msgs/Detection2DArray",
    "/fer/markers": "visualization_msgs/MarkerArray",
    "/fer/debug_image/compressed": "sensor_msgs/CompressedImage",
}


class Case(NamedTuple):
    large: bool = False
    segment: int = OUR_SEGMENT
    reliable: bool = True
    parameters: tuple[str, ...] = ()
    also_heard: tuple[str, ...] = ()
    faces: int = 1
    code: str = FER_NODE


CROWD = Case(large=True, parameters=("max_faces:=256", "min_face_size:=30"))
CASES = {
    FLOOR: Case(code=IDLE_SUBSCRIBER),
    "640x480": Case(),
    "addressee and actions heard too": Case(also_heard=("/fer/addressee", "/fer/actions")),
    "and markers and the compressed debug image": Case(also_heard=(*OTHER_TOPICS,)),
    "best effort": Case(reliable=False),
    "on `cv2.dnn`": Case(parameters=("runtime:=opencv",)),
    "ROS4HRI, all six topics heard": Case(parameters=("ros4hri:=true",)),
    "without our profile": Case(segment=USUAL_SEGMENT),
    "without it, best effort": Case(segment=USUAL_SEGMENT, reliable=False),
    "1920x1080": Case(large=True),
    "1920x1080 without our profile": Case(large=True, segment=USUAL_SEGMENT),
    f"20 faces, 1920x1080 at {CROWD_RATE} Hz": CROWD._replace(faces=20),
    f"200 faces, 1920x1080 at {CROWD_RATE} Hz": CROWD._replace(faces=200),
}


class Measured(NamedTuple):
    core_share: float
    cells: list[str]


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


def crowd(frames: list[np.ndarray], count: int) -> list[np.ndarray]:
    """Full HD frames with the head in the first `count` cells of a grid of 20 by 10."""
    x, y, width, height = Recognizer().process_still(frames[0]).faces[0].box
    middle, reach = (x + width / 2, y + height / 2), (round(1.6 * height), round(1.8 * height))
    crowds = []
    for frame in frames[:20]:
        cells = np.full((200, 108, 96, 3), 128, np.uint8)
        cells[:count] = cv2.resize(cv2.getRectSubPix(frame, reach, middle), (96, 108))
        crowds.append(np.vstack([np.hstack([*row]) for row in np.split(cells, 10)]))
    return crowds


def frames_for(clip: Path, case: Case) -> list[np.ndarray]:
    frames = frames_of(clip)
    if case.faces > 1:
        return crowd(frames, case.faces)
    return [full_hd(frame) for frame in frames] if case.large else frames


def measure(clip: Path, case: Case, seconds: float) -> Measured:
    messages, rate = serialised(frames_for(clip, case)), CROWD_RATE if case.faces > 1 else 30
    answers = case.code == FER_NODE
    with open_rig(case.segment, case.reliable) as rig:
        hear_faces(rig)
        for topic in case.also_heard:
            kind = message_class(OTHER_TOPICS[topic])
            rig.node.create_subscription(kind, topic, lambda _: None, 1, raw=True)
        if case.large:
            rig.info.width, rig.info.height = FULL_HD
        started = time.monotonic()
        with rig.fer_node(*case.parameters, code=case.code):
            while not (rig.latencies_ms if answers else rig.camera.get_subscription_count()):
                if time.monotonic() > started + 30:
                    raise TimeoutError("the node does not start")
                rig.play(messages, 0)
            first = time.monotonic() - started
            rig.play(messages, 2, rate)
            rig.listen(0.3)
            rig.latencies_ms.clear()
            before = rig.cpu_seconds()
            sent = rig.play(messages, seconds, rate)
            core_share = (rig.cpu_seconds() - before) / seconds
            rig.listen(0.3)
            megabytes = f"{rig.status('VmHWM') * 1024 / 1e6:.0f}"
        if not answers:
            return Measured(core_share, ["", "", "", megabytes, ""])
        if len({event.id for event in rig.events}) < case.faces:
            raise ValueError(f"the node saw fewer than {case.faces} faces in {clip}")
    latencies = (f"{ms:.1f}" for ms in np.percentile(rig.latencies_ms or [np.nan], [50, 99]))
    lost = f"{sent - len(rig.latencies_ms)} of {sent}"
    return Measured(core_share, [lost, *latencies, megabytes, f"{first:.2f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="with one face in every frame")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--rounds", type=int, default=3, help="of which the middle one counts")
    parser.add_argument("--cases", nargs="+", default=CASES, choices=CASES)
    args = parser.parse_args()
    rounds: dict[str, list[Measured]] = {name: [] for name in [FLOOR, *args.cases]}
    for name in [*rounds] * args.rounds:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            rounds[name].append(pool.apply(measure, (args.clip, CASES[name], args.seconds)))
    measured = {name: median_high(each) for name, each in rounds.items()}
    heading = ["frames lost", "latency, ms: median", "99%", "MB", "first result, s"]
    rows = [["", "% of a core", "times the first row", *heading]]
    for name, (share, cells) in measured.items():
        ratio = share / measured[FLOOR].core_share
        rows.append([name, f"{100 * share:.1f}", f"{ratio:.1f}", *cells])
    print(table(rows))


if __name__ == "__main__":
    main()
