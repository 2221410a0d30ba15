"""Holding the addressee, on the real node."""

import runpy
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest
from leaves import STEP_SECONDS, Clock, Studio, tick
from py_trees.behaviours import Failure, Running, Success
from py_trees.common import Status
from py_trees.composites import Selector, Sequence
from py_trees.trees import BehaviourTree
from scenes import PAIR

from fer_ros.behaviours import HoldAddressee, NextVisitor, ReleaseAddressee

pytest.importorskip("vision_msgs")
glance = runpy.run_path(str(Path(__file__).parents[1] / "faces/test_camera_motion.py"))["glance"]


@pytest.fixture
def studio(graph, monkeypatch):
    """`near` is the node's own choice, and `far` is not."""
    graph.fer()
    studio = Studio(graph, monkeypatch)
    studio.show_until(PAIR, lambda: len(studio.faces) == 2 and studio.addressee)
    studio.near, studio.far = studio.faces
    return studio


def branch(*children):
    return Sequence("Branch", memory=True, children=list(children))


def hold_far(studio):
    leaf = HoldAddressee(face_id=studio.far)
    tree = BehaviourTree(Selector("Root", False, [Failure("Calm"), branch(leaf, Running("Talk"))]))
    studio.start(tree)
    studio.show_until(PAIR, lambda: leaf.status == Status.SUCCESS)
    studio.show_for(PAIR, 1.5)
    assert studio.addressee == studio.far
    return tree


def interrupt(studio, tree, urgent):
    tree.root.prepend_child(urgent)
    for leaf in urgent.iterate():
        leaf.setup(node=studio.graph.node)


@pytest.mark.parametrize("ending", ["release", "interruption", "shutdown"])
def test_a_hold_ends_with(studio, ending):
    tree = hold_far(studio)
    if ending == "release":
        leaf = ReleaseAddressee()
        leaf.setup(node=studio.graph.node)
        assert tick(leaf) == "SUCCESS"
    elif ending == "interruption":
        interrupt(studio, tree, Running("Alarm"))
    else:
        tree.shutdown()
    studio.show_until(PAIR, lambda: studio.addressee == studio.near)


def test_an_interrupted_branch_does_not_undo_the_hold_of_the_branch_that_took_over(studio):
    tree, requests = hold_far(studio), studio.graph.words("fer/hold_addressee")
    interrupt(studio, tree, branch(HoldAddressee(face_id=studio.near), Running("Talk")))
    tree.tick()
    studio.graph.wait(0.5)
    studio.show_until(PAIR, lambda: studio.addressee == studio.near and requests)
    assert set(requests) == {studio.near}


def test_the_present_addressee_is_held_without_a_break_by_a_branch_that_starts_again(
    studio, monkeypatch
):
    monkeypatch.setattr("fer_ros.behaviours.hold.GRACE_SECONDS", 60)
    requests = studio.graph.words("fer/hold_addressee")
    studio.start(BehaviourTree(branch(HoldAddressee(), Success("Look"))))
    studio.show_until(PAIR, lambda: len(requests) > 5)
    assert set(requests) == {studio.near}


def test_a_face_that_is_not_there_cannot_be_held(studio):
    leaf = HoldAddressee(face_id="gone7")
    studio.start(BehaviourTree(leaf))
    studio.show_until(PAIR, lambda: leaf.status != Status.RUNNING)
    assert (leaf.status, studio.addressee) == (Status.FAILURE, studio.near)


def test_without_the_node_there_is_nobody_to_hold_and_nobody_to_tell(graph, monkeypatch):
    clock, hold, release = Clock(monkeypatch), HoldAddressee(), ReleaseAddressee()
    for leaf in hold, release:
        leaf.setup(node=graph.node)
    assert (tick(hold), tick(release)) == ("FAILURE", "RUNNING")
    clock.now += 3
    assert tick(release) == "FAILURE"


PROGRAM = """
import os, signal, sys, time, rclpy
from fer_ros.behaviours import HoldAddressee, hold

hold.DISCOVERY_SECONDS = hold.ACKNOWLEDGE_SECONDS = 90
rclpy.init()
leaf = HoldAddressee(face_id="a")
leaf.setup(node=rclpy.create_node("tree", namespace=sys.argv[1]))
while sys.stdin.readline() == "tick\\n":
    leaf.tick_once()
    print(flush=True)
if sys.argv[2] == "exception":
    raise RuntimeError("a bug in the tree")
os.kill(os.getpid(), signal.SIGTERM)
while rclpy.ok():
    time.sleep(0.01)
"""


@pytest.mark.parametrize("ending", ["exception", "signal"])
def test_a_program_that_never_shuts_its_tree_down_still_lets_go(graph, ending, monkeypatch):
    # Joining the network anew can take a busy machine many seconds.
    monkeypatch.setattr("graph.PATIENCE_SECONDS", 90)
    requests = graph.words("fer/hold_addressee")
    command = [sys.executable, "-c", PROGRAM, graph.namespace, ending]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as program:

        def tick_it():
            print("tick", file=program.stdin, flush=True)
            program.stdout.readline()

        try:
            graph.until(lambda: "a" in requests, tick_it)
            program.stdin.close()
            graph.until(lambda: requests[-1] == "")
        finally:
            program.kill()


def test_a_hold_and_the_greetings_outlast_a_pan_away_and_back(graph, monkeypatch):
    graph.fer()
    studio, scene = Studio(graph, monkeypatch), glance(3)
    studio.show_until(scene(0), lambda: len(studio.faces) == 2 and studio.addressee)
    other = studio.faces[1]
    hold, greet, greeted = HoldAddressee(face_id=other), NextVisitor(), []
    studio.start(BehaviourTree(branch(hold, Running("Talk"))))
    greet.setup(node=graph.node)
    studio.show_until(scene(0), lambda: hold.status == Status.SUCCESS)
    in_view = []
    for step in range(75):
        studio.show(scene(step * STEP_SECONDS))
        in_view.append(len(studio.faces))
        assert studio.addressee == other
        if tick(greet) == "SUCCESS":
            greeted.append(greet.feedback_message)
    assert (min(in_view), in_view[-1]) == (0, 2)
    assert sorted(greeted) == sorted(studio.faces)
