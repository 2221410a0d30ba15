import re
import time
from pathlib import Path

import pytest
from graph import FakeCamera
from leaves import Studio
from py_trees.common import Status
from rclpy.parameter import Parameter
from scenes import EMPTY, PAIR, SMILING, STERN
from std_msgs.msg import String

from fer_ros.ros.behaviour_node import BehaviourNode

MANUAL = (Path(__file__).parents[2] / "docs/behaviour-trees.md").read_text()
MANUALS_EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL, re.S)


def test_images_through_the_node_into_the_tree_give_the_reactions_in_order(graph, gloomy_model):
    node = graph.fer()
    graph.add(BehaviourNode, sad_seconds=1, angry_seconds=0.6)
    words, reactions = graph.words(), graph.words("fer_behaviour/reaction")
    camera = FakeCamera(graph).connected()
    camera.show(EMPTY, lambda: "nobody" in words)
    camera.show(STERN, lambda: len(reactions) == 1)
    camera.show(SMILING, lambda: len(reactions) == 2)
    # Neither portrait is sad or angry, so a trained model reads them that way.
    node.set_parameters([Parameter("model", value=str(gloomy_model))])
    camera.show(SMILING, lambda: len(reactions) == 3)
    camera.show(STERN, lambda: len(reactions) == 4)
    assert reactions == ["greet", "smile_back", "back_off", "offer_help"]


def test_one_greeting_a_visit_and_one_answer_a_smile_outside_the_cool_down(graph):
    graph.add(BehaviourNode, absence_seconds=1, cooldown_seconds=1.5, smile_seconds=0)
    reactions = graph.words("fer_behaviour/reaction")
    publisher = graph.node.create_publisher(String, "fer/expression", 10)

    def during(word, seconds):
        reactions.clear()
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            publisher.publish(String(data=word))
            graph.wait(0.05)
        return reactions.copy()

    assert during("unknown", 0.5) == []
    assert during("happy", 0.5) == ["greet", "smile_back"]
    assert during("nobody", 0.3) + during("happy", 0.3) == []
    assert during("happy", 2.5) == ["smile_back"]
    assert during("nobody", 1.4) + during("neutral", 0.5) == ["greet"]


def test_the_manuals_tree_answers_a_smile(graph, capsys):
    example = {"__name__": "example"}
    exec(MANUALS_EXAMPLES[0], example)
    graph.fer()
    tree, camera = example["make_tree"](), FakeCamera(graph).connected()
    tree.setup(node=graph.node)
    camera.show(SMILING, lambda: tree.tick() or tree.root.status == Status.SUCCESS)
    assert "Glad" in capsys.readouterr().out


def test_the_manuals_other_tree_turns_to_each_visitor_and_waits_for_their_smile(
    graph, monkeypatch, capsys
):
    pytest.importorskip("vision_msgs")
    example = {}
    exec(MANUALS_EXAMPLES[1], example)
    graph.fer()
    studio = Studio(graph, monkeypatch)
    studio.start(example["tree"])
    studio.show_for(PAIR, 9)
    lines = capsys.readouterr().out.splitlines()
    assert sorted(line.split()[0] for line in lines) == ["Left", "Right", "Thanks"]
