import re
from dataclasses import asdict, fields
from pathlib import Path

import pytest

from fer_ros.settings import NodeSettings, Settings
from fer_ros.settings_file import applies_to, read_parameters

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"method": "svm"}, "method must be one of cnn, pattern_svm, shape_texture, not 'svm'"),
        ({"min_confidence": 1.5}, "from 0.0 to 1.0, not 1.5"),
        ({"min_confidence": float("nan")}, "not nan"),
        ({"max_faces": 2.5}, "whole number"),
        ({"max_faces": True}, "whole number"),
        ({"field_of_view": 1.05}, "in degrees"),
        ({"ros4hri_namespace": "/humans/"}, "a ROS name such as /humans"),
        ({"hold_seconds": "1"}, "a number"),
        ({"ignore_regions": [1, 2, 3]}, "x, y and a positive width"),
    ],
)
def test_a_bad_value_is_refused_with_the_reason(values, reason):
    with pytest.raises(ValueError, match=reason):
        NodeSettings(**values)


def test_values_take_their_options_types():
    settings = Settings(hold_seconds=1, max_faces=2.0, model=Path("a.fer"))
    assert repr((settings.hold_seconds, settings.max_faces, settings.model)) == "(1.0, 2, 'a.fer')"


def test_the_shipped_file_holds_the_defaults():
    defaults = asdict(NodeSettings())
    del defaults["ignore_regions"]  # ROS cannot read an empty list
    assert read_parameters(ROOT / "config/fer.yaml") == defaults


def test_the_manual_gives_each_default():
    rows = dict(re.findall(r"^\| `(\w+)` \| `(.*?)` \|", (ROOT / "docs/node.md").read_text(), re.M))
    for entry in fields(NodeSettings):
        assert rows[entry.name] == {"": '""', "()": "[]"}.get(
            str(entry.default), str(entry.default).lower()
        )


@pytest.mark.parametrize(
    ("pattern", "node", "applies"),
    [
        ("/**", "/a/fer", True),
        ("/**/fer", "/fer", True),
        ("/*/fer", "/fer", False),
        ("/fer", "/a/fer", False),
    ],
)
def test_wildcards_are_those_of_ros(pattern, node, applies):
    assert applies_to(pattern, node) == applies


def test_a_misspelt_parameter_and_a_file_for_another_node_are_said(tmp_path, capsys):
    path = tmp_path / "p.yaml"
    path.write_text(
        "\ufeffhead:\r\n  fer:\r\n    ros__parameters: {max_face: 1, hold_seconds: 1e-1}"
    )
    assert read_parameters(path) == {"hold_seconds": 0.1}
    assert "'max_face'; the nearest is 'max_faces'" in capsys.readouterr().err
    path.write_text("fer_node:\n  ros__parameters: {max_faces: 1}")
    with pytest.raises(ValueError, match="it is for /fer_node"):
        read_parameters(path)
