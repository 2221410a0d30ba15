"""What the leaves share: a subscription, on the tree's node or on one of their own."""

from __future__ import annotations

import threading
import time
import uuid
from typing import Any

import rclpy
from py_trees.behaviour import Behaviour
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

EXPRESSION_TOPIC = "fer/expression"
MAX_AGE_SECONDS = 1.0  # the node speaks at least five times as often


class Listener(Behaviour):
    """Subscribes in `setup(node=...)`. Given no node, it runs one in the background."""

    def __init__(self, name: str, kind: Any, topic: str, depth: int) -> None:
        super().__init__(name)
        self._kind, self._topic, self._depth = kind, topic, depth
        self._node: Node | None = None
        self._own: tuple[threading.Thread, threading.Event] | None = None

    def hear(self, message: Any) -> None:
        raise NotImplementedError

    def setup(self, **kwargs: Any) -> None:
        self.shutdown()
        node = self._node = kwargs.get("node") or self._start_own_node()
        self._subscription = node.create_subscription(
            self._kind, self._topic, self.hear, self._depth
        )

    def shutdown(self) -> None:
        if self._own is not None:
            thread, stop = self._own
            stop.set()
            thread.join()
        elif self._node is not None:
            self._node.destroy_subscription(self._subscription)
        self._node = self._own = None

    def require_setup(self) -> None:
        if self._node is None:
            raise RuntimeError(f"{self.name} was ticked before the tree's setup()")

    def _start_own_node(self) -> Node:
        context, stop = Context(), threading.Event()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        name = f"_fer_leaf_{uuid.uuid4().hex[:8]}"
        node = Node(name, context=context, start_parameter_services=False, enable_rosout=False)

        def listen() -> None:
            executor = SingleThreadedExecutor(context=context)
            executor.add_node(node)
            while not stop.is_set() and threading.main_thread().is_alive():
                executor.spin_once(timeout_sec=0.1)
            executor.shutdown()
            node.destroy_node()
            context.try_shutdown()

        self._own = threading.Thread(target=listen), stop
        self._own[0].start()
        return node


class WordListener(Listener):
    """Knows how long the word on the expression topic has been one that it `accepts`."""

    def __init__(self, name: str, topic: str, hold_seconds: float, max_age_seconds: float) -> None:
        super().__init__(name, String, topic, depth=50)
        self._hold_seconds, self._max_age_seconds = hold_seconds, max_age_seconds
        # The word, when it came, and since when it has been accepted. One value, for two threads.
        self._heard: tuple[str, float, float | None] = ("", -float("inf"), None)

    def accepts(self, word: str) -> bool:
        raise NotImplementedError

    def hear(self, message: String) -> None:
        now, since = time.monotonic(), self._heard[2]
        if since is None or not self.word():
            since = now
        self._heard = message.data, now, since if self.accepts(message.data) else None

    def word(self) -> str:
        """The latest word, or an empty string if it is stale."""
        word, heard, _ = self._heard
        return word if time.monotonic() - heard <= self._max_age_seconds else ""

    def is_held(self) -> bool:
        self.require_setup()
        _, heard, since = self._heard
        self.feedback_message = self.word() or f"nothing on {self._topic}"
        # Held until the last message, not until now: silence proves nothing.
        return bool(self.word()) and since is not None and heard - since >= self._hold_seconds
