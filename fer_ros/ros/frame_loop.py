"""Spins a node whose work is nearly all frames.

rclpy's executor builds its wait set anew twice for each message, which costs half as much as
reading a face. Here one wait set is kept, a frame is taken straight from it in the way of
`rclpy.wait_for_message`, and a timer is called as directly. Everything else still goes
through the executor.
"""

from __future__ import annotations

from collections.abc import Callable

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from fer_ros.ros.subscription import LatestSubscription

FOREVER = -1
# Each service in the wait set slows each frame. These only describe the node, so while frames come
# they wait for the timer.
PATIENT_SERVICES = (
    "DescribeParameters",
    "GetAvailableStates",
    "GetAvailableTransitions",
    "GetParameterTypes",
    "GetTypeDescription",
    "ListParameters",
)


def spin_frames(node: Node, frames: LatestSubscription, finished: Callable[[], bool]) -> None:
    """Spin until `finished`. The node needs a steady timer, and `frames` may not be given up
    in its own callback. Waitables and guard conditions are served only along with other work.
    """
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not finished():
        if _take_frames(node, frames):
            # One callback a call. The executor goes on through all that was ready before it looks
            # again, so neither frames nor /clock can keep a service waiting.
            executor.spin_once(timeout_sec=0)
        for timer in node.timers:
            if timer.is_ready():
                timer.reset()
                timer.callback()
    executor.shutdown()


def _take_frames(node: Node, frames: LatestSubscription) -> bool:
    """Hand on frames until anything else is ready; True if that is more than a timer."""
    subscriptions = [s.handle for s in node.subscriptions if s.callback_group.can_execute(s)]
    timers = [timer.handle for timer in node.timers]
    services = [service.handle for service in node.services]
    prompt = [s.handle for s in node.services if s.srv_type.__name__ not in PATIENT_SERVICES]
    wait_set = rclpy_implementation.WaitSet(
        len(subscriptions), 0, len(timers), 0, len(services), 0, node.context.handle
    )
    ready, only_a_frame = wait_set.get_ready_entities, [frames.pointer]
    while True:
        wait_set.clear_entities()
        for subscription in subscriptions:
            wait_set.add_subscription(subscription)
        for timer in timers:
            wait_set.add_timer(timer)
        for service in services:
            wait_set.add_service(service)
        wait_set.wait(FOREVER)
        messages = ready("subscription")
        if (messages and messages != only_a_frame) or ready("service"):
            return True
        if messages:
            frames.take()
        if ready("timer") or not messages:
            return False
        services = prompt
