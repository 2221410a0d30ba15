"""examples/reception.py, from camera images through the real node."""

import runpy
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from graph import FakeCamera
from leaves import Studio
from py_trees.blackboard import Blackboard
from scenes import SMILING, eyes_shut

from fer_ros.demo.scene import Figure, compose

pytest.importorskip("vision_msgs")
SCRIPT = Path(__file__).parents[2] / "examples/reception.py"
EXAMPLE = SimpleNamespace(**runpy.run_path(str(SCRIPT)))
NEAR, FAR = 95, 60


def lobby(left, middle, right):
    """Three strips of one picture, each with a portrait and its size. The last is mirrored."""
    strips = []
    for name, size, *changes in left, middle, right:
        strip = compose([Figure(name, 110, 170, size)], 220, 360)
        strips.append(eyes_shut(strip) if changes else strip)
    return np.hstack([*strips[:2], strips[2][:, ::-1]])


class Robot:
    """Takes two seconds over each sentence."""

    def __init__(self):
        self.said, self.greeted, self.turns, self._ticks = [], [], [], 0

    def say(self, text):
        self.said.append(text)
        self._ticks = 20
        if text == EXAMPLE.GREETING:
            self.greeted.append(Blackboard.get("visitor").face_id)

    def is_speaking(self):
        self._ticks -= 1
        return self._ticks > 0

    def turn_to(self, person):
        self.turns.append(person)


def test_three_people_are_greeted_once_and_each_joke_is_judged_by_its_hearer(graph, monkeypatch):
    graph.fer()
    stern, smiling = ("hopper", FAR), ("collins", FAR)
    room = lobby(("hopper", NEAR), smiling, stern)
    # They are all there before the tree starts, so their `appeared` is long gone.
    robot, studio = Robot(), Studio(graph, monkeypatch)
    studio.show_until(room, lambda: len(studio.faces) == 3)
    studio.start(EXAMPLE.make_tree(robot))

    def until_said(text, picture):
        count = robot.said.count(text)
        studio.show_until(picture, lambda: robot.said.count(text) > count)

    # On the left, a stern face turns into a smile at the punchline: to the node, whoever is in the
    # same place is the same visitor.
    until_said(EXAMPLE.PUNCHLINE, room)
    until_said(EXAMPLE.LIKED, lobby(("collins", NEAR), smiling, stern))
    # In the middle, someone who was smiling all along.
    until_said(EXAMPLE.NOT_LIKED, lobby(smiling, ("collins", NEAR), stern))
    # On the right, someone who stops looking before the punchline.
    until_said(EXAMPLE.QUESTION, lobby(smiling, smiling, ("hopper", NEAR)))
    asleep = lobby(smiling, smiling, ("hopper", NEAR, "eyes shut"))
    until_said(EXAMPLE.GOODBYE, asleep)
    studio.show_for(asleep, 4)

    joke = [EXAMPLE.QUESTION, EXAMPLE.PUNCHLINE]
    assert robot.said == [
        *[EXAMPLE.GREETING] * 3,
        *[*joke, EXAMPLE.LIKED],
        *[*joke, EXAMPLE.NOT_LIKED],
        *[EXAMPLE.QUESTION, EXAMPLE.GOODBYE],
    ]
    assert sorted(robot.greeted) == sorted(person.face_id for person in robot.turns)
    assert len(set(robot.greeted)) == 3
    left, middle, right = (person.yaw_radians for person in robot.turns)
    assert (left > 0.2, abs(middle) < 0.1, right < -0.2) == (True, True, True)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_the_program_lets_go_of_the_addressee_when_it_is_stopped(graph, ending):
    graph.fer()
    requests, camera = graph.words("fer/hold_addressee"), FakeCamera(graph).connected()
    command = [sys.executable, SCRIPT, "--ros-args", "-r", f"__ns:={graph.namespace}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        try:
            camera.show(SMILING, lambda: requests)
            program.send_signal(ending)
            graph.until(lambda: program.poll() is not None and requests[-1] == "")
        finally:
            program.kill()
        assert program.stdout.read().startswith(EXAMPLE.GREETING)
    assert requests[0]
    assert program.returncode == 0
