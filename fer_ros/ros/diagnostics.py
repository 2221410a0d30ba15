"""The node's health, on /diagnostics and in its log."""

from __future__ import annotations

import time
from collections import Counter
from statistics import median

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from fer_ros.ros.camera import Camera
from fer_ros.ros.publishers import advertise
from fer_ros.ros.subscription import image_topics
from fer_ros.ros.video_transports import video_advice

PLAUSIBLE_LATENCY_NS = 60 * 10**9  # beyond it, the stamps are of another clock
LOSSY_SHARE = 0.2
QUIET_START_SECONDS = 2.5  # discovery takes a moment, which is not worth a warning
PROFILE_HINT = (
    "for a best-effort camera on Fast DDS, start its driver with "
    "FASTRTPS_DEFAULT_PROFILES_FILE set to fer_ros's config/large_images.xml"
)


class Diagnostics:
    """Judges the camera and the calibration once a second, and warns of what is wrong."""

    def __init__(self, node: Node, camera: Camera) -> None:
        self._node, self._camera = node, camera
        self._publisher = advertise(node, "diagnostic_msgs/DiagnosticArray", "/diagnostics", 10)
        self._processing_ns: list[int] = []
        self._latency_ns: list[int] = []
        self._before: Counter[str] = Counter()
        self._started = self._reported = time.monotonic()

    def record(self, processing_ns: int, stamp_ns: int) -> None:
        """Note how long the frame with this stamp took, right after its results are published."""
        self._processing_ns.append(processing_ns)
        latency_ns = (self._camera.simulated_ns() or time.time_ns()) - stamp_ns
        if stamp_ns and abs(latency_ns) < PLAUSIBLE_LATENCY_NS:
            self._latency_ns.append(latency_ns)

    def report(self, state: dict[str, object], calibration_problem: str) -> None:
        """Report on the time since the last call, with the node's `state` as further values."""
        now = time.monotonic()
        totals = self._camera.counts + Counter(missed=self._camera.subscription.missed)
        recent = totals - self._before
        level, summary = self._judge(recent, calibration_problem)
        if level != DiagnosticStatus.OK and now - self._started > QUIET_START_SECONDS:
            self._node.get_logger().warning(summary, throttle_duration_sec=20)
        if self._publisher.get_subscription_count():
            self._publish(
                level, summary, self._values(totals, recent, now - self._reported) | state
            )
        self._before, self._reported = totals, now
        self._processing_ns, self._latency_ns = [], []

    def _values(
        self, totals: Counter[str], recent: Counter[str], seconds: float
    ) -> dict[str, object]:
        route = self._camera.subscription.route
        return {
            "image_topic": route.topic if route else "",
            "reliability": "reliable" if route and route.reliable else "best_effort",
            "input_rate_hz": f"{(recent['received'] + recent['missed']) / seconds:.1f}",
            "output_rate_hz": f"{recent['processed'] / seconds:.1f}",
            "processing_ms": _median_ms(self._processing_ns),
            "latency_ms": _median_ms(self._latency_ns),
            "frames_processed": totals["processed"],
            "frames_dropped": totals["missed"] + totals["skipped"],
            "frames_stale": totals["stale"],
            "frames_refused": totals["refused"],
            "last_refusal": self._camera.refusal,
        }

    def _publish(self, level: bytes, summary: str, values: dict[str, object]) -> None:
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name().lstrip("/"),
            message=summary,
            hardware_id=values["image_topic"],
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)

    def _judge(self, recent: Counter[str], calibration_problem: str) -> tuple[bytes, str]:
        camera, route = self._camera, self._camera.subscription.route
        if route is None:
            return DiagnosticStatus.OK, "inactive"
        if not camera.is_alive():
            return DiagnosticStatus.ERROR, f"No images on {route.topic}: {self._why_silent(recent)}"
        if camera.publishers > 1:
            return DiagnosticStatus.ERROR, f"{camera.publishers} publishers share {route.topic}"
        if calibration_problem:
            return DiagnosticStatus.ERROR, calibration_problem
        if recent["refused"]:
            return DiagnosticStatus.WARN, f"Frames are refused: {camera.refusal}"
        if not route.reliable and recent["missed"] > max(2, LOSSY_SHARE * recent["received"]):
            return DiagnosticStatus.WARN, f"Frames are lost; {PROFILE_HINT}"
        return DiagnosticStatus.OK, "running"

    def _why_silent(self, recent: Counter[str]) -> str:
        camera = self._camera
        if recent["refused"]:
            return f"every frame is refused ({camera.refusal})"
        if recent["stale"]:
            return "the frames that come are repeated or old"
        if camera.publishers:
            route = camera.subscription.route
            if route is not None and not route.reliable:
                return f"it has a publisher, but nothing arrives; {PROFILE_HINT}"
            return "it has a publisher, but nothing arrives"
        if advice := video_advice(self._node):
            return advice
        others = ", ".join(image_topics(self._node)) or "none"
        return f"nobody publishes it. Image topics that exist: {others}. Choose with image:=TOPIC"


def _median_ms(durations_ns: list[int]) -> str:
    return f"{median(durations_ns) / 1e6:.2f}" if durations_ns else ""
