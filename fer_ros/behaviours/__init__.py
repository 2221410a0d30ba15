"""py_trees leaves that ask about the addressee. docs/behaviour-trees.md has an example."""

from fer_ros.behaviours.is_expression import IsExpression
from fer_ros.behaviours.is_face_present import IsFacePresent
from fer_ros.behaviours.next_event import FaceEvent, NextEvent
from fer_ros.behaviours.wait_for_expression import WaitForExpression

__all__ = ["FaceEvent", "IsExpression", "IsFacePresent", "NextEvent", "WaitForExpression"]
