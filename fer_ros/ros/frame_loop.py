"""Spins a node whose work is nearly all frames.

rclpy's executor builds its wait set anew twice for each message, which costs half as much as
reading a face. Here one wait set is kept, a frame is taken straight from it in the way of
`rclpy.wait_for_message`, and everything else still goes through the executor.
"""

from __future__ import annotations

from collections.abc import Callable

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from fer_ros.ros.subscription import LatestSubscription

FOREVER = -1


def spin_frames(node: Node, frames: LatestSubscription, finished: Callable[[], bool]) -> None:
    """Spin until `finished`. The node needs a steady timer, and `frames` may not be given up
    in its own callback. Waitables and guard conditions are served when that timer fires.
    """
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not finished():
        _take_frames(node, frames)
        # One callback a call. The executor goes on through all that was ready before it looks
        # again, so neither frames nor /clock can keep a service or a timer waiting.
        executor.spin_once(timeout_sec=0)
    executor.shutdown()


def _take_frames(node: Node, frames: LatestSubscription) -> None:
    """Hand on frames until anything else is ready."""
    subscriptions = [s.handle for s in node.subscriptions if s.callback_group.can_execute(s)]
    timers = [timer.handle for timer in node.timers]
    services = [service.handle for service in node.services]
    wait_set = rclpy_implementation.WaitSet(
        len(subscriptions), 0, len(timers), 0, len(services), 0, node.context.handle
    )
    while True:
        wait_set.clear_entities()
        for subscription in subscriptions:
            wait_set.add_subscription(subscription)
        for timer in timers:
            wait_set.add_timer(timer)
        for service in services:
            wait_set.add_service(service)
        wait_set.wait(FOREVER)
        ready = [
            pointer
            for kind in ("subscription", "timer", "service")
            for pointer in wait_set.get_ready_entities(kind)
        ]
        if ready != [frames.pointer]:
            return
        frames.take()
