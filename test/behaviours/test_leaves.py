import time

import pytest
from py_trees.blackboard import Blackboard
from py_trees.common import Status
from py_trees.trees import BehaviourTree
from rclpy.node import Node
from std_msgs.msg import String

from fer_ros.behaviours import IsExpression, IsFacePresent, NextEvent, WaitForExpression


def tick(leaf):
    leaf.tick_once()
    return leaf.status


@pytest.fixture
def say(graph):
    publisher = graph.node.create_publisher(String, "fer/expression", 10)

    def say(word, leaf):
        """Until the leaf has heard it."""
        graph.until(lambda: leaf.word() == word, lambda: publisher.publish(String(data=word)))
        return tick(leaf)

    say.once = lambda word: publisher.publish(String(data=word))
    return say


def set_up(graph, leaf):
    BehaviourTree(leaf).setup(node=graph.node)
    return leaf


def test_is_face_present(graph, say):
    strict, lenient = (set_up(graph, IsFacePresent(accept_unknown=each)) for each in (False, True))
    assert tick(strict) == Status.FAILURE
    for word, expected in {
        "sad": [1, 1],
        "unknown": [0, 1],
        "nobody": [0, 0],
        "no_camera": [0, 0],
    }.items():
        assert [say(word, leaf) == Status.SUCCESS for leaf in (strict, lenient)] == expected


def test_an_expression_must_be_held_without_a_break_even_between_ticks(graph, say):
    leaf = set_up(graph, IsExpression(["sad", "scared"], hold_seconds=0.5))
    assert say("sad", leaf) == Status.FAILURE
    graph.until(lambda: tick(leaf) == Status.SUCCESS, lambda: say.once("scared"))
    say.once("unknown")
    assert say("sad", leaf) == Status.FAILURE


@pytest.mark.parametrize("kind", [IsExpression, WaitForExpression])
def test_stale_data_is_failure(graph, say, kind):
    leaf = set_up(graph, kind("happy", max_age_seconds=0.3))
    assert say("happy", leaf) == Status.SUCCESS
    graph.until(lambda: not leaf.word())
    assert tick(leaf) == Status.FAILURE


def test_waiting_ends_in_success_a_timeout_or_a_dead_camera(graph, say):
    leaf = set_up(graph, WaitForExpression("happy", timeout_seconds=1))
    assert [tick(leaf), say("neutral", leaf), say("happy", leaf)] == [
        Status.RUNNING,
        Status.RUNNING,
        Status.SUCCESS,
    ]
    assert say("neutral", leaf) == Status.RUNNING
    graph.until(lambda: tick(leaf) == Status.FAILURE, lambda: say.once("neutral"))
    assert say("no_camera", leaf) == Status.FAILURE


def test_a_leaf_given_no_node_listens_by_itself(graph, say):
    leaf = IsExpression("happy", topic=f"{graph.namespace}/fer/expression")
    with pytest.raises(RuntimeError, match="setup"):
        tick(leaf)
    tree = BehaviourTree(leaf)
    tree.setup(timeout=15)
    assert say("happy", leaf) == Status.SUCCESS
    tree.shutdown()


def test_a_label_that_is_never_said_is_refused():
    with pytest.raises(ValueError, match="nearest word is 'surprised'"):
        IsExpression("surprise")
    assert IsExpression("wink", custom_labels=True).labels == ("wink",)


def test_each_event_is_handed_over_once_however_slowly_the_tree_ticks(graph):
    vision = pytest.importorskip("vision_msgs.msg")
    leaf, hasty = set_up(graph, NextEvent()), set_up(graph, NextEvent(key="x", expiry_seconds=0.05))
    publisher = graph.node.create_publisher(vision.Detection2D, "fer/events", 100)
    heard = graph.listen(vision.Detection2D, "fer/events")
    sent = [(f"face{number}", word) for number in range(10) for word in ("appeared", "left")]
    for name, word in sent:
        result = vision.ObjectHypothesisWithPose(hypothesis=vision.ObjectHypothesis(class_id=word))
        publisher.publish(vision.Detection2D(id=name, results=[result]))
    graph.until(lambda: len(heard) == len(sent))
    graph.wait(0.3)
    handed = []
    while tick(leaf) == Status.SUCCESS:
        handed.append((Blackboard.get("fer_event").face_id, Blackboard.get("fer_event").word))
    assert handed == sent
    assert not Blackboard.exists("fer_event")
    assert tick(hasty) == Status.FAILURE


def test_a_word_is_timed_by_its_arrival_when_the_trees_node_is_spun_only_at_ticks(graph, say):
    leaf = set_up(graph, IsExpression("happy", max_age_seconds=0.3))
    say("neutral", leaf)
    say.once("happy")
    time.sleep(2)
    graph.executor.spin_once(timeout_sec=0.1)
    assert tick(leaf) == Status.FAILURE


def test_the_trees_remappings_apply_and_its_leaves_share_one_subscription(graph):
    node = Node("tree", cli_args=["--ros-args", "-r", f"fer/expression:={graph.namespace}/mood"])
    publisher = graph.node.create_publisher(String, "mood", 10)
    leaves = IsExpression("happy"), IsFacePresent()
    for leaf in leaves:
        leaf.setup(node=node)
    graph.until(
        lambda: all(tick(leaf) == Status.SUCCESS for leaf in leaves),
        lambda: publisher.publish(String(data="happy")),
    )
    assert publisher.get_subscription_count() == 1
    node.destroy_node()
    graph.until(lambda: publisher.get_subscription_count() == 0)
