"""A real `fer_node` process, with a camera and a listener in this one, all on loopback."""

from __future__ import annotations

import contextlib
import os
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String
from vision_msgs.msg import Detection2D, Detection2DArray

from fer_ros.messages.cdr import Header
from fer_ros.messages.images import raw_image
from fer_ros.process import tune_process
from fer_ros.ros.running import QUIET, keep_on_loopback, ros_session

OUR_SEGMENT, USUAL_SEGMENT = 16 << 20, 512 << 10  # config/large_images.xml's, and Fast DDS's own
PROFILE_NAMES = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
STAMP = slice(4, 12)  # of a serialised message that starts with a header
MEMORY = "RssAnon"  # the pages of libraries come and go, which could hide a leak
COPY_NS = 400_000  # ample for a megabyte
FER_NODE = "from fer_ros.ros.executables import fer_node; fer_node()"


def serialised(frames: Sequence[np.ndarray]) -> list[bytes]:
    """Image messages of the frames, forwards and then backwards, so that they loop smoothly."""
    messages = [raw_image(Header(0, "camera"), frame) for frame in frames]
    return messages + messages[::-1]


class Rig:
    """A camera with its calibration, and a listener on the node's words, faces and events."""

    def __init__(self, node_environment: dict[str, str], reliable: bool) -> None:
        self._environment, self._reliable = node_environment, reliable
        self.node, self.executor = Node("rig"), SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.latencies_ms: list[float] = []
        self.words: list[str] = []
        self.events: list[Any] = []
        listen = self.node.create_subscription
        listen(Detection2DArray, "/fer/faces", self._hear, 100, raw=True)
        listen(String, "/fer/expression", lambda word: self.words.append(word.data), 100)
        listen(Detection2D, "/fer/events", self.events.append, 1000)
        self._infos = self.node.create_publisher(CameraInfo, "camera_info", 5)
        self.info = CameraInfo(
            width=640, height=480, k=np.array([550.0, 0, 320, 0, 550, 240, 0, 0, 1])
        )
        self.plug_in()

    def plug_in(self, kind: Any = Image, topic: str = "image") -> None:
        policy = ReliabilityPolicy.RELIABLE if self._reliable else ReliabilityPolicy.BEST_EFFORT
        self.camera = self.node.create_publisher(
            kind, topic, QoSProfile(depth=5, reliability=policy)
        )

    @contextlib.contextmanager
    def fer_node(self, *parameters: str, code: str = FER_NODE) -> Iterator[None]:
        """Run the node, or other `code` in its place, with parameters such as `max_rate:=5`."""
        flags = [part for parameter in parameters for part in ("-p", parameter)]
        command = [sys.executable, "-c", code, *QUIET, *flags]
        with subprocess.Popen(command, env=self._environment) as self.process:
            try:
                yield
            finally:
                self.process.terminate()

    def play(self, messages: Sequence[bytes], seconds: float, rate: float = 30) -> int:
        """Publish as a driver does, listening meanwhile. Returns the number of frames."""
        started, count = time.monotonic(), max(1, round(seconds * rate))
        for index in range(count):
            view = memoryview(messages[index % len(messages)])
            # A little ahead, so that the stamp is the moment of publishing and not of this copy.
            due_ns = time.time_ns() + COPY_NS * len(view) // 10**6
            stamp = struct.pack("<iI", *divmod(due_ns, 10**9))
            stamped = b"".join([view[: STAMP.start], stamp, view[STAMP.stop :]])
            while time.time_ns() < due_ns:
                pass
            self.camera.publish(stamped)
            self.info.header.stamp.nanosec = index
            self._infos.publish(self.info)
            self.listen(started + (index + 1) / rate - time.monotonic())
        return count

    def listen(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.executor.spin_once(timeout_sec=0)
        while (left := end - time.monotonic()) > 0:
            self.executor.spin_once(timeout_sec=left)

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(path.read_text().split()[0]) for path in threads) / 1e9

    def status(self, name: str) -> int:
        return process_status(self.process.pid, name)

    def resources(self) -> tuple[int, int, int]:
        """The node's threads, open files and publishers."""
        files = [*Path(f"/proc/{self.process.pid}/fd").iterdir()]
        publishers = self.node.get_publisher_names_and_types_by_node("fer", "/")
        return self.status("Threads"), len(files), len(publishers)

    def _hear(self, message: bytes) -> None:
        seconds, nanoseconds = struct.unpack("<iI", message[STAMP])
        self.latencies_ms.append((time.time_ns() - seconds * 10**9 - nanoseconds) / 1e6)


def process_status(pid: int, name: str) -> int:
    """A line of /proc/PID/status; memory is in KiB."""
    words = Path(f"/proc/{pid}/status").read_text().split()
    return int(words[words.index(f"{name}:") + 1])


@contextlib.contextmanager
def open_rig(camera_segment: int = OUR_SEGMENT, reliable: bool = True) -> Iterator[Rig]:
    """Once in a process, since Fast DDS reads its profile once."""
    tune_process()
    keep_on_loopback()
    loopback = Path(os.environ[PROFILE_NAMES[0]]).read_text()
    with tempfile.TemporaryDirectory() as folder:

        def profile(segment: int) -> dict[str, str]:
            path = Path(folder, f"{segment}.xml")
            path.write_text(loopback.replace(">8388608<", f">{segment}<"))
            return dict.fromkeys(PROFILE_NAMES, str(path))

        os.environ.update(profile(camera_segment))
        with ros_session(QUIET):
            yield Rig({**os.environ, **profile(USUAL_SEGMENT)}, reliable)
