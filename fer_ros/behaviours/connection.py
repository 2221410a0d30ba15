"""The leaves' way to ROS: a hidden node with a thread of its own.

Messages are thus timed as they arrive, whether or not anyone spins the tree's node, and each is
read once, however many leaves want it.
"""

from __future__ import annotations

import contextlib
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import rclpy
from rclpy.context import Context
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from fer_ros.behaviours.detections import Detections
from fer_ros.behaviours.hold import Hold

POLL_SECONDS = 0.1

Callback = Callable[[Any], None]
_connections: weakref.WeakValueDictionary[Node | None, Connection] = weakref.WeakValueDictionary()


def connect(tree_node: Node | None, user: object) -> Connection:
    """The connection of all leaves that were given this node. `user` must `leave` it."""
    connection = _connections.get(tree_node)
    if connection is None or not connection.is_open():
        connection = _connections[tree_node] = Connection(tree_node)
    connection.users.add(user)
    return connection


class Connection:
    """Ends with its last user, the tree's node, ROS or the program, and lets go of any hold."""

    def __init__(self, tree_node: Node | None) -> None:
        self.users: set[object] = set()
        self._tree_node = tree_node
        self._cleanup = contextlib.ExitStack()
        context = tree_node.context if tree_node else self._cleanup.enter_context(_new_context())
        self._domain_id = context.get_domain_id()
        self._node = self._cleanup.enter_context(_hidden_node(context))
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self._node)
        self._cleanup.callback(self._executor.shutdown)
        self._callbacks: dict[str, dict[object, Callback]] = {}
        self._holds: dict[str, Hold] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fer_leaves")
        self._thread.start()

    def listen(self, user: object, kind: Any, topic: str, depth: int, callback: Callback) -> None:
        """`callback` runs on the connection's thread, with a String or else with Detections."""
        topic = self._resolve(topic)
        if topic not in self._callbacks:
            callbacks = self._callbacks[topic] = {}
            raw = kind is not String

            def hear(message: Any) -> None:
                heard = Detections(message, kind) if raw else message
                for each in list(callbacks.values()):
                    each(heard)

            self._node.create_subscription(kind, topic, hear, depth, raw=raw)
        self._callbacks[topic][user] = callback

    def hold(self, topic: str) -> Hold:
        """The one hold that all leaves share on this `hold_addressee` topic."""
        topic = self._resolve(topic)
        if topic not in self._holds:
            self._holds[topic] = Hold(self._node.create_publisher(String, topic, 10))
        return self._holds[topic]

    def leave(self, user: object) -> None:
        for callbacks in self._callbacks.values():
            callbacks.pop(user, None)
        self.users.discard(user)
        if not self.users:
            self._closing.set()
            self._thread.join()

    def is_open(self) -> bool:
        return (
            not self._closing.is_set()
            and self._node.context.ok()
            and threading.main_thread().is_alive()
            and not (self._tree_node and _is_destroyed(self._tree_node))
        )

    def _resolve(self, topic: str) -> str:
        """With the namespace and the remappings of the tree's node."""
        return (self._tree_node or self._node).resolve_topic_name(topic)

    def _run(self) -> None:
        with self._cleanup:
            try:
                with self._until_shutdown():
                    while self.is_open():
                        self._executor.spin_once(timeout_sec=POLL_SECONDS)
                        for hold in list(self._holds.values()):
                            hold.release_if_due()
            finally:
                self._closing.set()
                self._release_holds()

    def _release_holds(self) -> None:
        for topic, hold in list(self._holds.items()):
            if not hold.face_id:
                continue
            with self._until_shutdown():
                hold.release_and_wait()
            # rclpy's signal handler shuts down every context that there is, so it takes a new one.
            if not self._node.context.ok():
                with _new_context(self._domain_id) as context, _hidden_node(context) as node:
                    hold.release_and_wait(node.create_publisher(String, topic, 10))

    @contextlib.contextmanager
    def _until_shutdown(self) -> Iterator[None]:
        """Whatever is using ROS when it is shut down raises one error or another."""
        try:
            yield
        except Exception:
            if self._node.context.ok():
                raise


@contextlib.contextmanager
def _new_context(domain_id: int | None = None) -> Iterator[Context]:
    context = Context()
    rclpy.init(
        args=[],
        context=context,
        domain_id=domain_id,
        signal_handler_options=SignalHandlerOptions.NO,
    )
    try:
        yield context
    finally:
        context.try_shutdown()


@contextlib.contextmanager
def _hidden_node(context: Context) -> Iterator[Node]:
    node = Node(
        f"_fer_leaves_{uuid.uuid4().hex[:8]}",
        context=context,
        use_global_arguments=False,
        start_parameter_services=False,
        enable_rosout=False,
    )
    try:
        yield node
    finally:
        node.destroy_node()


def _is_destroyed(node: Node) -> bool:
    try:
        with node.handle:
            return False
    except InvalidHandle:
        return True
