"""The leaves that hold the addressee to one face, and let go."""

from __future__ import annotations

from typing import Any

from py_trees.common import Status

from fer_ros.behaviours.listener import Listener, check_seconds

HOLD_TOPIC = "fer/hold_addressee"
TIMEOUT_SECONDS = 2.0


class HoldRequest(Listener):
    """RUNNING until its `request` has got through; FAILURE after `timeout_seconds`."""

    def __init__(
        self,
        name: str,
        *,
        timeout_seconds: float = TIMEOUT_SECONDS,
        topic: str = HOLD_TOPIC,
        **options: Any,
    ) -> None:
        super().__init__(name, topic, **options)
        check_seconds(timeout_seconds=timeout_seconds)
        self._timeout_seconds = timeout_seconds
        self._started = 0.0

    def request(self) -> Status:
        raise NotImplementedError

    def subscribe(self) -> None:
        self._hold = self.require_setup().hold(self.topic)

    def initialise(self) -> None:
        self.require_setup()
        self._started = self.now()

    def update(self) -> Status:
        self.feedback_message = ""
        status = self.request()
        if status == Status.RUNNING and self.now() - self._started > self._timeout_seconds:
            self.feedback_message = f"the node did not follow {self.topic}"
            return Status.FAILURE
        return status


class HoldAddressee(HoldRequest):
    """Keeps the present addressee, or makes the face pointed at the addressee and keeps them.

    SUCCESS once the node names that face. It lets go when py_trees invalidates the leaf, which is
    when its branch is interrupted or starts again, and when the tree or the program ends.
    """

    def __init__(self, name: str = "Hold addressee", **options: Any) -> None:
        super().__init__(name, **options)
        self._wanted = ""

    def subscribe(self) -> None:
        super().subscribe()
        self.follow_addressee()

    def initialise(self) -> None:
        super().initialise()
        self._wanted = self.face_id()

    def request(self) -> Status:
        if not self._wanted:
            self.feedback_message = "nobody to hold"
            return Status.FAILURE
        if not self._hold.reaches_the_node():
            return Status.RUNNING
        self._hold.take(self, self._wanted)
        return Status.SUCCESS if self.addressee_id() == self._wanted else Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        if new_status != Status.SUCCESS:
            self._give_up()

    def shutdown(self) -> None:
        self._give_up()
        super().shutdown()

    def _give_up(self) -> None:
        if self._connection is not None:
            self._hold.give_up(self)


class ReleaseAddressee(HoldRequest):
    """Lets the node choose the addressee again, whoever held them."""

    def __init__(
        self,
        name: str = "Release addressee",
        *,
        timeout_seconds: float = TIMEOUT_SECONDS,
        topic: str = HOLD_TOPIC,
    ) -> None:
        super().__init__(name, timeout_seconds=timeout_seconds, topic=topic)

    def request(self) -> Status:
        if not self._hold.reaches_the_node():
            return Status.RUNNING
        self._hold.release()
        return Status.SUCCESS
