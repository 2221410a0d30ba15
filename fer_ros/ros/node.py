"""The lifecycle node: camera frames through the recognizer to the outputs."""

from __future__ import annotations

import importlib.util
import itertools
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from std_msgs.msg import String

from fer_ros.faces.location import Intrinsics
from fer_ros.faces.network import resolve_runtime
from fer_ros.frames.cdr import Frame, Stamped
from fer_ros.frames.clock import Tick
from fer_ros.labels import NO_CAMERA
from fer_ros.observation import Observation
from fer_ros.recognizer import Recognizer
from fer_ros.ros.calibration import Calibration
from fer_ros.ros.camera import Camera
from fer_ros.ros.diagnostics import Diagnostics
from fer_ros.ros.outputs import Outputs
from fer_ros.ros.parameters import Parameters
from fer_ros.settings import NodeSettings

if TYPE_CHECKING:
    from fer_ros.ros.ros4hri import Ros4hri

TICK_SECONDS = 0.2
TICKS_PER_REPORT = 5


class FerNode(LifecycleNode):
    """`arguments` are a command line's. Bad parameters raise ValueError."""

    def __init__(self, arguments: Sequence[str] = (), **options: Any) -> None:
        super().__init__("fer", cli_args=[*arguments], use_global_arguments=False, **options)
        settings = Parameters(self, NodeSettings, arguments, self._reconfigure).values
        _check_installed(settings)
        self._recognizer = Recognizer(settings)
        self._camera = Camera(self, settings, self._process)
        self._calibration = Calibration(self, arguments)
        self._outputs = Outputs(self)
        self._diagnostics = Diagnostics(self, self._camera)
        self._ros4hri: Ros4hri | None = None
        self._active = False
        self._seen = self._recognizer.finish(0)
        self._header = self._outputs.messages.header(0, "")
        self._shape: tuple[int, ...] = (0, 0)
        self._intrinsics: Intrinsics | None = None
        self._spoke = False
        self._refused_hold = ""
        self.create_subscription(String, "~/hold_addressee", self._hold, 10)
        self._ticks = itertools.count(1)
        # The wall's time, since a paused simulation must not silence the node.
        self.create_timer(TICK_SECONDS, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._switch_ros4hri(settings.ros4hri)
        if settings.autostart:
            self.trigger_configure()
            self.trigger_activate()

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._active = True
        self._connect()
        self.get_logger().info(
            f"Waiting for images on {self.resolve_topic_name('image')}, "
            f"with {self._recognizer.classifier.name}"
        )
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.stop()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_deactivate

    def stop(self) -> None:
        """Say that everyone has left, let go of the camera and forget all faces."""
        if self._active:
            self._end_stream()
            self._camera.close()
            self._calibration.close()
            self._active = False

    def _reconfigure(self, settings: NodeSettings) -> None:
        _check_installed(settings)
        self._recognizer.configure(settings)
        self._camera.settings = settings
        self._switch_ros4hri(settings.ros4hri)

    def _switch_ros4hri(self, wanted: bool) -> None:
        if wanted and self._ros4hri is None:
            from fer_ros.ros.ros4hri import Ros4hri

            self._ros4hri = Ros4hri(self, self._outputs.messages.face_id)
        elif not wanted and self._ros4hri is not None:
            self._ros4hri.close(self._header)
            self._ros4hri = None

    def _hold(self, request: String) -> None:
        if not request.data:
            self._recognizer.hold_addressee(None)
            return
        number = self._outputs.messages.face_number(request.data)
        if number is not None and self._recognizer.hold_addressee(number):
            return
        # A tree may repeat its request at every tick.
        if request.data != self._refused_hold:
            self._refused_hold = request.data
            self.get_logger().warning(
                f"Cannot hold {request.data[:40]!r} as the addressee: no present visit has that id"
            )

    def _connect(self) -> None:
        self._camera.refresh()
        self._calibration.refresh()

    def _process(self, stamped: Stamped, image: np.ndarray, tick: Tick) -> None:
        started_ns = time.perf_counter_ns()
        self._header = self._outputs.messages.header(stamped.stamp_ns, stamped.frame_id)
        self._shape = image.shape[:2]
        if tick.rewound:
            self._recognizer.rewind()
        self._publish(self._recognizer.process(image, tick.time_ns), stamped.frame)
        self._diagnostics.record(time.perf_counter_ns() - started_ns, stamped.stamp_ns)

    def _end_stream(self) -> None:
        self._publish(self._recognizer.finish(self._seen.stamp_ns), None)

    def _publish(self, seen: Observation, frame: Frame | None) -> None:
        # With two cameras on one topic there is no knowing whose calibration fits.
        camera = self._calibration.intrinsics(*self._shape) if self._camera.publishers < 2 else None
        self._outputs.publish(self._header, seen, frame, camera)
        if self._ros4hri is not None:
            self._ros4hri.publish(self._header, seen, frame, self._shape, camera)
        self._seen, self._intrinsics, self._spoke = seen, camera, True

    def _repeat_word(self) -> None:
        header = self._header
        if self._seen.expression == NO_CAMERA:
            now_ns = self.get_clock().now().nanoseconds
            header = self._outputs.messages.header(now_ns, header.frame_id)
        self._outputs.say(header, self._seen, self._intrinsics)

    def _tick(self) -> None:
        if self._active:
            self._connect()
            if self._seen.expression != NO_CAMERA and not self._camera.is_alive():
                self._end_stream()
            if not self._spoke:
                self._repeat_word()
            self._spoke = False
        if next(self._ticks) % TICKS_PER_REPORT == 0:
            state: dict[str, object] = {
                "model": self._recognizer.classifier.name,
                "model_hash": self._recognizer.classifier.digest,
                "runtime": resolve_runtime(self._recognizer.settings.runtime),
                "faces": len(self._seen.faces),
                "expression": self._seen.expression,
                "unknown_reason": self._seen.reason,
            }
            self._diagnostics.publish(state, self._calibration.problem)


def _check_installed(settings: NodeSettings) -> None:
    for package in ("hri_msgs", "tf2_msgs") if settings.ros4hri else ():
        if importlib.util.find_spec(package) is None:
            apt = f"ros-$ROS_DISTRO-{package.replace('_', '-')}"
            raise ValueError(f"ros4hri needs {package}: sudo apt install {apt}")
