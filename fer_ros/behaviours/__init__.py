"""py_trees leaves that ask about faces. docs/behaviour-trees.md describes each."""

from fer_ros.behaviours.actions import IsAttentive, IsSpeaking, ShowsAction
from fer_ros.behaviours.addressee import HoldAddressee, ReleaseAddressee
from fer_ros.behaviours.is_expression import IsExpression
from fer_ros.behaviours.is_face_present import IsFacePresent
from fer_ros.behaviours.next_event import FaceEvent, NextEvent
from fer_ros.behaviours.people import LocateFace, NextVisitor, Person
from fer_ros.behaviours.reaction import Reaction
from fer_ros.behaviours.wait_for_expression import WaitForExpression
from fer_ros.behaviours.watch_reaction import WatchReaction

__all__ = [
    "FaceEvent",
    "HoldAddressee",
    "IsAttentive",
    "IsExpression",
    "IsFacePresent",
    "IsSpeaking",
    "LocateFace",
    "NextEvent",
    "NextVisitor",
    "Person",
    "Reaction",
    "ReleaseAddressee",
    "ShowsAction",
    "WaitForExpression",
    "WatchReaction",
]
