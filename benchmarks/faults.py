"""What goes wrong around a robot's node. After each fault it must read a smile again."""

from __future__ import annotations

import contextlib
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CompressedImage, Image

from benchmarks.rig import MEMORY, Rig, open_rig, serialised
from benchmarks.speed import encodings
from fer_ros.demo.scene import Figure, compose
from fer_ros.faces.network import WEIGHTS
from fer_ros.frames.encodings import RawFrame
from fer_ros.labels import APPEARED, LEFT, NO_CAMERA
from fer_ros.ros.running import QUIET

SMILE = compose([Figure("collins", 320, 200, 130)])
PATIENCE_SECONDS = 10.0
WARM_UP_CYCLES = 10  # of the lifecycle, after which all buffers exist
MAX_CYCLING_GROWTH_MB = 1.0
LISTENER = """
import rclpy, sensor_msgs.msg, std_msgs.msg, vision_msgs.msg
rclpy.init()
node = rclpy.create_node("stalled")
node.create_subscription(std_msgs.msg.String, "/fer/expression", id, 10)
node.create_subscription(vision_msgs.msg.Detection2DArray, "/fer/faces", id, 10)
node.create_subscription(sensor_msgs.msg.Image, "/fer/debug_image", id, 10)
rclpy.spin(node)
"""


class CheckError(Exception):
    """The node did not do what the manual says of this fault."""


def hears(rig: Rig, word: str, messages: list[bytes]) -> float:
    """The seconds until the node says the word."""
    started = time.monotonic()
    rig.words.clear()
    while word not in rig.words:
        if time.monotonic() > started + PATIENCE_SECONDS:
            raise CheckError(f"no {word!r}; the last words were {rig.words[-3:]}")
        rig.play(messages, 0) if messages else rig.listen(0.03)
    return time.monotonic() - started


@contextlib.contextmanager
def child(code: str) -> Iterator[subprocess.Popen]:
    with subprocess.Popen([sys.executable, "-c", code, *QUIET]) as process:
        try:
            yield process
        finally:
            process.kill()


def call(rig: Rig, client: Any, request: Any, messages: list[bytes]) -> Any:
    client.wait_for_service(PATIENCE_SECONDS)
    future, deadline = client.call_async(request), time.monotonic() + PATIENCE_SECONDS
    while not future.done():
        if time.monotonic() > deadline:
            raise CheckError(f"{client.srv_name} does not answer")
        rig.play(messages, 0)
    return future.result()


def killed_camera(rig: Rig, smile: list[bytes]) -> str:
    rig.node.destroy_publisher(rig.camera)
    delays = []
    for _ in range(3):
        with child("from fer_ros.ros.executables import fer_source; fer_source()"):
            hears(rig, NO_CAMERA, [])
            hears(rig, "neutral", [])
        delays.append(hears(rig, NO_CAMERA, []))
    rig.plug_in()
    return f"no_camera within {max(delays):.1f} s of each of 3 kills"


def changing_formats(rig: Rig, smile: list[bytes]) -> str:
    count = 0
    for size in (320, 240), (1920, 1080), (640, 480):
        for frame in encodings(cv2.resize(SMILE, size)).values():
            if isinstance(frame, RawFrame):
                message = Image(**vars(frame) | {"is_bigendian": 0})
                rig.play([serialize_message(message)], 0.4)
                hears(rig, "happy", [serialize_message(message)])
                count += 1
    rig.node.destroy_publisher(rig.camera)
    rig.plug_in(CompressedImage, "image/compressed")
    jpeg = CompressedImage(format="jpeg", data=cv2.imencode(".jpg", SMILE)[1].tobytes())
    rig.listen(1)
    hears(rig, "happy", [serialize_message(jpeg)])
    rig.node.destroy_publisher(rig.camera)
    rig.plug_in()
    return f"{count} changes of size and encoding, and then JPEG"


def _under_load(rig: Rig, messages: list[bytes], seconds: float, rate: float) -> str:
    rig.listen(0.3)
    rig.latencies_ms.clear()
    sent = rig.play(messages, seconds, rate)
    if not rig.latencies_ms or max(rig.latencies_ms[-30:]) > 200:
        raise CheckError(f"results are late: {rig.latencies_ms[-3:]} ms")
    slow = np.percentile(rig.latencies_ms, 99)
    return f"{len(rig.latencies_ms)} of {sent} frames answered, 99% in {slow:.0f} ms"


def flood_at_200_hz(rig: Rig, smile: list[bytes]) -> str:
    return _under_load(rig, smile, 10, 200)


def stalled_subscriber(rig: Rig, smile: list[bytes]) -> str:
    with child(LISTENER) as process:
        rig.play(smile, 3)
        process.send_signal(signal.SIGSTOP)
        return _under_load(rig, smile, 10, 30)


def lifecycle_100_times(rig: Rig, smile: list[bytes]) -> str:
    client = rig.node.create_client(ChangeState, "/fer/change_state")

    def cycle_and_measure(count: int) -> tuple[float, tuple[int, ...]]:
        for _ in range(count):
            for label in "deactivate", "cleanup", "configure", "activate":
                request = ChangeState.Request(transition=Transition(label=label))
                if not call(rig, client, request, smile).success:
                    raise CheckError(f"{label} was refused")
            hears(rig, "happy", smile)
        rig.play(smile, 1)  # for discovery to catch up with the last visit's topics
        return rig.status(MEMORY) * 1024 / 1e6, rig.resources()

    megabytes_before, resources_before = cycle_and_measure(WARM_UP_CYCLES)
    megabytes, resources = cycle_and_measure(100)
    growth = megabytes - megabytes_before
    if growth > MAX_CYCLING_GROWTH_MB:
        raise CheckError(f"memory grew by {growth:.1f} MB")
    if resources != resources_before:
        raise CheckError(
            f"threads, open files and publishers went from {resources_before} to {resources}"
        )
    return f"memory changed by {growth:.1f} MB, and threads, open files and publishers did not"


def swapped_models(rig: Rig, smile: list[bytes]) -> str:
    client = rig.node.create_client(SetParameters, "/fer/set_parameters")
    with tempfile.NamedTemporaryFile(suffix=".fer") as damaged:
        Path(damaged.name).write_bytes((WEIGHTS / "pattern_svm.fer").read_bytes()[:99999])
        models = [*map(str, WEIGHTS.glob("*.fer")), damaged.name, ""]
        rig.play(smile, 0.5)
        rig.words.clear()
        earlier_events = len(rig.events)
        for model in islice(cycle(models), 10 * len(models)):
            change = Parameter("model", value=model).to_parameter_msg()
            [result] = call(rig, client, SetParameters.Request(parameters=[change]), smile).results
            if result.successful == (model == damaged.name):
                raise CheckError(f"the wrong answer for {model!r}: {result}")
            rig.play(smile, 0.1)
    words, events = sorted({*rig.words}), len(rig.events) - earlier_events
    if words != ["happy"] or events:
        raise CheckError(f"the label broke: the words were {words}, with {events} events")
    return (
        f"{10 * (len(models) - 1)} swaps and 10 damaged files refused, with one word and no event"
    )


FAULTS = (
    killed_camera, changing_formats, flood_at_200_hz, stalled_subscriber, lifecycle_100_times,
    swapped_models,
)  # fmt: skip


def survives_all() -> bool:
    """Put one node through all faults, printing what was seen after each."""
    smile, survived = serialised([SMILE]), True
    with open_rig() as rig, rig.fer_node("ros4hri:=true"):
        for fault in FAULTS:
            try:
                hears(rig, "happy", smile)
                seen = fault(rig, smile)
                hears(rig, "happy", smile)
            except CheckError as error:
                seen, survived = f"FAILED: {error}", False
            print(f"{fault.__name__.replace('_', ' ')}: {seen}", flush=True)
        hears(rig, NO_CAMERA, [])
        rig.listen(0.5)
        events = Counter(event.results[0].hypothesis.class_id for event in rig.events)
        print(f"{events[APPEARED]} appeared, {events[LEFT]} left")
        print("Threads, open files and publishers:", *rig.resources())
    return survived and events[APPEARED] == events[LEFT]
