"""A reception robot: it greets everyone once, and tells a joke to whoever turns to it.

Start the node, then `python3 reception.py`. It publishes what it says on `speech` and where it
looks on `look_at`. To drive a real robot, replace `Robot`.
"""

from __future__ import annotations

import signal
import time

import rclpy
from geometry_msgs.msg import PointStamped
from py_trees.behaviour import Behaviour
from py_trees.common import Access, ParallelPolicy, Status
from py_trees.composites import Parallel, Selector, Sequence
from py_trees.decorators import FailureIsSuccess
from py_trees.trees import BehaviourTree
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from fer_ros.behaviours import (
    HoldAddressee,
    IsAttentive,
    LocateFace,
    NextVisitor,
    Person,
    ReleaseAddressee,
    WatchReaction,
)

GREETING = "Hello, and welcome!"
QUESTION = "Why did the robot fail its interview?"
PUNCHLINE = "It kept giving canned answers."
LIKED = "I am glad you liked that one."
NOT_LIKED = "I will work on my jokes."
GOODBYE = "I will not keep you."

TICK_SECONDS = 0.1
WORDS_PER_SECOND = 2.5


class Robot:
    """A voice and a head, as two topics."""

    def __init__(self, node: Node) -> None:
        self._speech = node.create_publisher(String, "speech", 10)
        self._look_at = node.create_publisher(PointStamped, "look_at", 10)
        self._speaking_until = 0.0

    def say(self, text: str) -> None:
        print(text, flush=True)
        self._speech.publish(String(data=text))
        self._speaking_until = time.monotonic() + len(text.split()) / WORDS_PER_SECOND

    def is_speaking(self) -> bool:
        return time.monotonic() < self._speaking_until

    def turn_to(self, person: Person) -> None:
        self._look_at.publish(person.position)


class Say(Behaviour):
    """RUNNING until the robot has said the leaf's name."""

    def __init__(self, robot: Robot, text: str) -> None:
        super().__init__(text)
        self._robot = robot

    def initialise(self) -> None:
        self._robot.say(self.name)

    def update(self) -> Status:
        return Status.RUNNING if self._robot.is_speaking() else Status.SUCCESS


class TurnTo(Behaviour):
    def __init__(self, robot: Robot, key: str) -> None:
        super().__init__(f"Turn to the {key}")
        self._robot, self._key = robot, key
        self._blackboard = self.attach_blackboard_client()
        self._blackboard.register_key(key, Access.READ)

    def update(self) -> Status:
        self._robot.turn_to(self._blackboard.get(self._key))
        return Status.SUCCESS


class LikedIt(Behaviour):
    def __init__(self) -> None:
        super().__init__("Did they begin to smile?")
        self._blackboard = self.attach_blackboard_client()
        self._blackboard.register_key("reaction", Access.READ)

    def update(self) -> Status:
        liked = self._blackboard.exists("reaction") and self._blackboard.reaction.word == "happy"
        return Status.SUCCESS if liked else Status.FAILURE


def steps(name: str, *children: Behaviour) -> Behaviour:
    return Sequence(name, memory=True, children=list(children))


def first_of(name: str, *children: Behaviour) -> Behaviour:
    return Selector(name, memory=True, children=list(children))


def make_tree(robot: Robot) -> BehaviourTree:
    greet = steps("Greet", NextVisitor(key="visitor", hold_seconds=0.3), Say(robot, GREETING))
    watch = WatchReaction(face_key="partner", key="reaction", seconds=4.0)
    joke = steps(
        "Joke",
        Say(robot, QUESTION),
        # People smile before the last word is out, so the watch starts with the punchline.
        Parallel(
            "Deliver",
            ParallelPolicy.SuccessOnAll(),
            children=[
                FailureIsSuccess("Even if the face cannot be read", watch),
                Say(robot, PUNCHLINE),
            ],
        ),
        first_of("Judge", steps("Liked", LikedIt(), Say(robot, LIKED)), Say(robot, NOT_LIKED)),
    )
    # Without memory, so that the first child is asked again at every tick of the second.
    while_attentive = Sequence(
        "While they look",
        memory=False,
        children=[IsAttentive(face_key="partner", grace_seconds=1.0), joke],
    )
    entertain = steps(
        "Entertain",
        LocateFace(key="addressee"),
        IsAttentive(face_key="addressee"),
        NextVisitor("Not yet entertained", face_key="addressee", key="partner", hold_seconds=1.0),
        HoldAddressee(face_key="partner"),
        TurnTo(robot, "partner"),
        first_of("Talk", while_attentive, Say(robot, GOODBYE)),
        ReleaseAddressee(),
    )
    return BehaviourTree(first_of("Reception", greet, entertain))


def main() -> None:
    # rclpy's own handlers would shut ROS down before the tree could let go of the addressee.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    signals = []
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda number, _: signals.append(number))
    node = rclpy.create_node("reception")
    tree = make_tree(Robot(node))
    tree.setup(node=node)
    node.create_timer(TICK_SECONDS, lambda: tree.tick())
    while not signals:
        rclpy.spin_once(node)
    tree.shutdown()
    rclpy.shutdown()


if __name__ == "__main__":
    main()
