"""The table of scenarios that the C++ plugin is also held to."""

from pathlib import Path

import pytest
import yaml
from leaves import STEP_SECONDS, Clock, as_heard, detections, tick
from py_trees.blackboard import Blackboard
from py_trees.common import Status
from std_msgs.msg import String

from fer_ros import behaviours

TABLE = Path(__file__).parents[2] / "bt_plugin/test/scenarios.txt"
SCENARIOS = [block.splitlines() for block in TABLE.read_text().split("\nscenario ")[1:]]


def pairs(words):
    return dict(word.split("=") for word in words)


def make_leaf(words, pointed):
    options = {name: yaml.safe_load(value) for name, value in pairs(words[1:]).items()}
    if "labels" in options:
        options["labels"] = options["labels"].split(";")
    return getattr(behaviours, words[0])(face_key="who" if pointed else None, **options)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda lines: lines[0])
def test_the_python_leaves(scenario, graph, monkeypatch):
    clock, lines = Clock(monkeypatch), [line.split() for line in scenario[1:] if line]
    pointed = any(line[0] == "point" for line in lines)
    if pointed:
        pytest.importorskip("vision_msgs")
    leaf = make_leaf(lines[0][1:], pointed)
    leaf.setup(node=graph.node)
    for verb, *words in lines[1:]:
        if verb == "point":
            Blackboard.set("who", words[0])
        elif verb == "halt":
            leaf.stop(Status.INVALID)
        elif verb == "tick":
            clock.now = float(words[0])
            assert tick(leaf) == words[1], f"at {words[0]}"
        else:
            start, end = float(words[0]), float(words[1])
            for step in range(round((end - start) / STEP_SECONDS) + 1):
                clock.now = start + step * STEP_SECONDS
                if verb == "word":
                    leaf.hear_word(String(data=words[2]))
                else:
                    leaf.hear_faces(as_heard(detections(**pairs(words[2:]))))
