"""Subscriptions that follow their publishers' type and quality of service."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.node import Node, SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image

from fer_ros.frames.cdr import COMPRESSED, RAW


class Route(NamedTuple):
    """A topic, its message class and the quality of service to ask for."""

    topic: str
    kind: Any
    reliable: bool
    latched: bool = False


def route_to(topic: str, kind: Any, publishers: list[Any], may_latch: bool = False) -> Route:
    """The strongest quality of service that every publisher offers.

    A best-effort subscriber loses most large images, and a reliable one gets nothing at all from
    a best-effort publisher.
    """
    offers = [publisher.qos_profile for publisher in publishers]
    reliable = {offer.reliability for offer in offers} == {ReliabilityPolicy.RELIABLE}
    latched = {offer.durability for offer in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}
    return Route(topic, kind, reliable, latched and may_latch)


def find_images(node: Node, transport: str) -> tuple[Route, int]:
    """The way to the node's `image`, and how many publishers are on it."""
    topic = node.resolve_topic_name("image")
    options = [
        (topic, COMPRESSED),
        (f"{topic}/compressed", COMPRESSED),
        (f"{topic}/zstd", COMPRESSED),
    ]
    if transport == "raw":
        options = [(topic, RAW)]
    elif transport == "auto":
        options = [(topic, RAW), *options]
    for name, type_name in options:
        found = [p for p in node.get_publishers_info_by_topic(name) if p.topic_type == type_name]
        if found:
            return route_to(name, Image if type_name == RAW else CompressedImage, found), len(found)
    # Some bridges publish only once there is a subscriber.
    if topic.endswith(("/compressed", "/zstd")):
        return Route(topic, CompressedImage, False), 0
    if transport == "compressed":
        return Route(f"{topic}/compressed", CompressedImage, False), 0
    return Route(topic, Image, False), 0


def image_topics(node: Node) -> list[str]:
    """The image topics that someone else publishes."""
    own = node.resolve_topic_name("~/debug_image")
    return [
        topic
        for topic, types in node.get_topic_names_and_types()
        if {RAW, COMPRESSED} & {*types}
        and not topic.startswith(own)
        and node.count_publishers(topic)
    ]


class LatestSubscription:
    """A subscription that holds the newest message alone, and counts those it passes over."""

    def __init__(
        self, node: Node, callback: Callable[[Any], None], raw: bool = False, group: Any = None
    ) -> None:
        self._node, self._callback, self._raw, self._group = node, callback, raw, group
        self._subscription: Subscription | None = None
        self._sequence: int | None = None
        self.route: Route | None = None
        self.missed = 0

    def follow(self, route: Route) -> None:
        """Subscribe by this route, unless that is the present one."""
        if route == self.route:
            return
        if self.route is not None and self.route.kind is not route.kind:
            # DDS refuses a topic's new type until the executor has let go of the old subscription.
            self.close()
            return
        self.close()
        qos = QoSProfile(depth=1)
        if not route.reliable:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if route.latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        # Humble's callbacks are given no sequence numbers.
        callback = self._count if hasattr(Subscription, "CallbackType") else self._callback
        self._subscription = self._node.create_subscription(
            route.kind,
            route.topic,
            callback,
            qos,
            raw=self._raw,
            callback_group=self._group,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )
        self.route = route

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._sequence = self.route = None

    @property
    def pointer(self) -> int | None:
        """What stands for this subscription among a wait set's ready entities."""
        return self._subscription.handle.pointer if self._subscription else None

    def take(self) -> None:
        """Hand on the waiting message, if there is one, without an executor."""
        if self._subscription is not None:
            taken = self._subscription.handle.take_message(self._subscription.msg_type, self._raw)
            if taken is not None:
                self._count(*taken)

    def _count(self, message: Any, info: dict[str, Any]) -> None:
        sequence = info.get("publication_sequence_number")
        if sequence is not None and self._sequence is not None:
            self.missed += max(0, sequence - self._sequence - 1)
        self._sequence = sequence
        if self.route is not None:
            self._callback(message)
