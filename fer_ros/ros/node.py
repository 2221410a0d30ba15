"""The lifecycle node: camera frames through the recognizer to the outputs."""

from __future__ import annotations

import itertools
import secrets
import string
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.node import SubscriptionEventCallbacks
from std_msgs.msg import String

from fer_ros.faces.network import resolve_runtime
from fer_ros.frames.calibration import approximate_intrinsics
from fer_ros.frames.cdr import Frame, Stamped
from fer_ros.frames.clock import Tick
from fer_ros.labels import NO_CAMERA
from fer_ros.messages.cdr import Header
from fer_ros.messages.results import Results
from fer_ros.observation import Observation
from fer_ros.recognizer import Recognizer
from fer_ros.ros.calibration import Calibration
from fer_ros.ros.camera import Camera
from fer_ros.ros.diagnostics import Diagnostics
from fer_ros.ros.frame_loop import spin_frames
from fer_ros.ros.outputs import Outputs
from fer_ros.ros.parameters import Parameters
from fer_ros.ros.publishers import missing_package
from fer_ros.ros.ros4hri import Ros4hri
from fer_ros.settings import NodeSettings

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
        # An id of an earlier run, or of another camera, is then never taken for one of ours.
        run_letters = "".join(secrets.choice(string.ascii_lowercase) for _ in range(5))
        self._results = Results(run_letters)
        self._outputs = Outputs(self, self._results)
        self._diagnostics = Diagnostics(self, self._camera)
        self._ros4hri: Ros4hri | None = None
        self._active = False
        self._shape: tuple[int, ...] = (0, 0)
        self._published_since_tick = False
        self._refused_hold = ""
        self._ticks = itertools.count(1)
        silent = SubscriptionEventCallbacks(use_default_callbacks=False)
        self.create_subscription(String, "~/hold_addressee", self._hold, 10, event_callbacks=silent)
        # The wall's time, since a paused simulation must not silence the node.
        self.create_timer(TICK_SECONDS, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._switch_ros4hri(settings)
        if settings.autostart:
            self.trigger_configure()
            self.trigger_activate()

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._active = True
        self._camera.refresh()
        self._calibration.refresh()
        self.get_logger().info(
            f"Waiting for images on {self.resolve_topic_name('image')}, "
            f"with {self._recognizer.classifier.name}"
        )
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.stop()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_deactivate

    def spin(self, finished: Callable[[], bool]) -> None:
        """Run until `finished`, at less cost for each frame than in an executor of rclpy's."""
        spin_frames(self, self._camera.subscription, finished)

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
        self._switch_ros4hri(settings)

    def _switch_ros4hri(self, settings: NodeSettings) -> None:
        namespace = settings.ros4hri_namespace if settings.ros4hri else None
        if self._ros4hri is not None and self._ros4hri.namespace != namespace:
            self._ros4hri.close()
            self._ros4hri = None
        if self._ros4hri is None and namespace is not None:
            self._ros4hri = Ros4hri(self, self._results, namespace)

    def _hold(self, request: String) -> None:
        if not request.data:
            self._recognizer.hold_addressee(None)
            return
        number = self._results.face_number(request.data)
        if number is not None and self._recognizer.hold_addressee(number):
            return
        # A tree may repeat its request at every tick.
        if request.data != self._refused_hold:
            self._refused_hold = request.data
            self.get_logger().warning(
                f"Cannot hold {request.data[:40]!r} as the addressee: no present visit has that id"
            )

    def _process(self, stamped: Stamped, image: np.ndarray, tick: Tick) -> None:
        started_ns = time.perf_counter_ns()
        self._shape = image.shape[:2]
        if tick.rewound:
            self._recognizer.rewind()
        seen = self._recognizer.process(image, tick.time_ns)
        self._publish(Header(stamped.stamp_ns, stamped.frame_id), seen, stamped.frame)
        self._diagnostics.record(time.perf_counter_ns() - started_ns, stamped.stamp_ns)

    def _end_stream(self) -> None:
        seen = self._recognizer.finish(self._results.seen.stamp_ns)
        self._publish(self._results.header, seen, None)

    def _publish(self, header: Header, seen: Observation, frame: Frame | None) -> None:
        camera = None
        # With two cameras on one topic there is no knowing whose lens an image came through.
        if self._camera.publishers < 2:
            camera = self._calibration.intrinsics(*self._shape) or approximate_intrinsics(
                self._recognizer.settings.field_of_view, *self._shape
            )
        self._results.update(header, seen, camera)
        self._outputs.publish(frame)
        if self._ros4hri is not None:
            self._ros4hri.publish(frame, self._shape)
        self._published_since_tick = True

    def _tick(self) -> None:
        report_is_due = next(self._ticks) % TICKS_PER_REPORT == 0
        if self._active:
            # Asking DDS who publishes is slow, and seldom tells anything new while frames come.
            look = report_is_due or not self._published_since_tick
            self._camera.refresh(look)
            self._calibration.refresh(look)
            if self._results.seen.expression != NO_CAMERA and not self._camera.is_alive():
                self._end_stream()
            if not self._published_since_tick:
                self._repeat_word()
            self._published_since_tick = False
        if report_is_due:
            self._diagnostics.report(self._state(), self._calibration.problem)

    def _repeat_word(self) -> None:
        results = self._results
        if results.seen.expression == NO_CAMERA:
            # This word is about the present, and not about the last image.
            results.header = results.header._replace(stamp_ns=self.get_clock().now().nanoseconds)
        self._outputs.repeat_word()

    def _state(self) -> dict[str, object]:
        seen, camera = self._results.seen, self._results.camera
        position = "none"
        if camera is not None:
            position = "approximate" if camera.approximate else "calibrated"
        return {
            "model": self._recognizer.classifier.name,
            "model_hash": self._recognizer.classifier.digest,
            "runtime": resolve_runtime(self._recognizer.settings.runtime),
            "faces": len(seen.faces),
            "expression": seen.expression,
            "unknown_reason": seen.reason,
            "position": position,
        }


def _check_installed(settings: NodeSettings) -> None:
    if settings.ros4hri and (missing := missing_package("hri_msgs", "tf2_msgs")):
        raise ValueError(f"ros4hri needs {missing}")
