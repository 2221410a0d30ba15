"""Starting rclpy, and spinning nodes."""

from __future__ import annotations

import contextlib
import importlib.resources
import os
import secrets
from collections.abc import Callable, Iterator, Sequence

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import get_rmw_implementation_identifier

QUIET = ["--ros-args", "--log-level", "error", "--disable-external-lib-logs"]


def keep_on_loopback() -> None:
    """Before rclpy starts: confine this process and its children to 127.0.0.1 and a new domain."""
    for name in "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY", "CYCLONEDDS_URI":
        os.environ.pop(name, None)
    # Higher domains have ports in the range that Linux hands out to other programs.
    os.environ["ROS_DOMAIN_ID"] = str(secrets.choice(range(50, 101)))
    if "fastrtps" in get_rmw_implementation_identifier():
        profile = str(importlib.resources.files("fer_ros.ros") / "loopback.xml")
        os.environ.update(
            ROS_AUTOMATIC_DISCOVERY_RANGE="SYSTEM_DEFAULT",
            FASTRTPS_DEFAULT_PROFILES_FILE=profile,
            FASTDDS_DEFAULT_PROFILES_FILE=profile,
        )
    else:
        os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_LOCALHOST_ONLY="1")


@contextlib.contextmanager
def ros_session(arguments: Sequence[str] = ()) -> Iterator[None]:
    """Signals stay the caller's, so that a node can still publish after one."""
    try:
        rclpy.init(args=[*arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise ValueError(f"ROS cannot start with these arguments: {error}") from error
    try:
        yield
    finally:
        rclpy.try_shutdown()


def spin(nodes: Sequence[Node], finished: Callable[[], bool]) -> None:
    """Run the nodes in this thread until `finished`, which is asked ten times a second or more."""
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    while not finished():
        executor.spin_once(timeout_sec=0.1)
    executor.shutdown()
