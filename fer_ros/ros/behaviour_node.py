"""A working tree on the expression topic alone, as a node that publishes its reactions."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from py_trees import composites
from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.trees import BehaviourTree
from rclpy.node import Node
from std_msgs.msg import String

from fer_ros.behaviours import IsExpression, IsFacePresent
from fer_ros.labels import LABELS, NOBODY
from fer_ros.ros.parameters import Parameters
from fer_ros.settings import Options, option

TICK_SECONDS = 0.1


@dataclass(frozen=True)
class BehaviourSettings(Options):
    smile_seconds: float = option(
        0.3, "How long a smile lasts before it is answered.", (0.0, 600.0)
    )
    sad_seconds: float = option(3.0, "How long sadness lasts before help is offered.", (0.0, 600.0))
    angry_seconds: float = option(1.0, "How long anger lasts before backing off.", (0.0, 600.0))
    absence_seconds: float = option(4.0, "How long `nobody` lasts to end a visit.", (0.0, 600.0))
    cooldown_seconds: float = option(10.0, "Shortest time between like reactions.", (0.0, 3600.0))


class Reaction(Behaviour):
    """Says its name, once each time that it is armed and never twice within the cool-down."""

    def __init__(self, name: str, say: Callable[[str], None], cooldown_seconds: float) -> None:
        super().__init__(name)
        self._say, self._cooldown_seconds = say, cooldown_seconds
        self._said = -float("inf")
        self.armed = True

    def update(self) -> Status:
        if not self.armed or time.monotonic() - self._said < self._cooldown_seconds:
            return Status.FAILURE
        self._say(self.name)
        self.armed, self._said = False, time.monotonic()
        return Status.SUCCESS


class Arm(Behaviour):
    """Always FAILURE, so that the branches after it are still tried."""

    def __init__(self, reaction: Reaction) -> None:
        super().__init__(f"Arm {reaction.name}")
        self._reaction = reaction

    def update(self) -> Status:
        self._reaction.armed = True
        return Status.FAILURE


def build_tree(say: Callable[[str], None], settings: BehaviourSettings) -> Behaviour:
    """The root. `say` is called with the name of each reaction."""

    def unless(label: str) -> IsExpression:
        return IsExpression([other for other in (*LABELS, NOBODY) if other != label])

    gone = IsExpression(NOBODY, hold_seconds=settings.absence_seconds)
    # By priority: the reaction, when it is due, and what makes it possible again.
    rules = [
        ("greet", IsFacePresent(accept_unknown=False), gone),
        ("back_off", IsExpression("angry", hold_seconds=settings.angry_seconds), unless("angry")),
        ("offer_help", IsExpression("sad", hold_seconds=settings.sad_seconds), unless("sad")),
        ("smile_back", IsExpression("happy", hold_seconds=settings.smile_seconds), unless("happy")),
    ]
    branches = []
    for name, due, over in rules:
        reaction = Reaction(name, say, settings.cooldown_seconds)
        branches += [
            composites.Sequence(f"End of {name}", memory=False, children=[over, Arm(reaction)]),
            composites.Sequence(name, memory=False, children=[due, reaction]),
        ]
    return composites.Selector("React", memory=False, children=branches)


class BehaviourNode(Node):
    """Ticks the tree and publishes on `~/reaction`. `arguments` are a command line's."""

    def __init__(self, arguments: Sequence[str] = (), **options: Any) -> None:
        super().__init__(
            "fer_behaviour", cli_args=[*arguments], use_global_arguments=False, **options
        )
        settings = Parameters(self, BehaviourSettings, arguments).values
        self._publisher = self.create_publisher(String, "~/reaction", 10)
        self._tree = BehaviourTree(build_tree(self._react, settings))
        self._tree.setup(node=self)
        self.create_timer(TICK_SECONDS, lambda: self._tree.tick())

    def destroy_node(self) -> None:
        self._tree.shutdown()
        super().destroy_node()

    def _react(self, reaction: str) -> None:
        self.get_logger().info(reaction)
        self._publisher.publish(String(data=reaction))
