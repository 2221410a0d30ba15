from dataclasses import fields
from pathlib import Path

import pytest

from fer_ros.ros.launch_arguments import ARGUMENTS, parameters_in, profile_environment
from fer_ros.settings import NodeSettings
from fer_ros.settings_file import read_parameters


def test_every_parameter_is_an_argument_and_takes_its_own_type():
    assert {entry.name for entry in fields(NodeSettings)} <= {*ARGUMENTS}
    given = {
        "max_rate": "5",
        "autostart": "False",
        "model": "123",
        "max_faces": "3",
        "rotation": "",
        "ignore_regions": "[0, 0, 120,160]",
    }
    values = parameters_in(given)
    assert values == {
        "max_rate": 5,
        "autostart": False,
        "model": "123",
        "max_faces": 3,
        "ignore_regions": (0, 0, 120, 160),
    }
    assert (type(values["max_rate"]), type(values["max_faces"])) == (float, int)


@pytest.mark.parametrize(
    ("name", "text"),
    [("max_rate", "fast"), ("max_faces", "2.5"), ("ros4hri", "yes"), ("rotation", "45")],
)
def test_a_bad_value_is_named(name, text):
    with pytest.raises(ValueError, match=f"{name} must be .*{text}"):
        parameters_in({name: text})


@pytest.mark.parametrize(
    ("distro", "prefix"), [("humble", "FASTRTPS"), ("jazzy", "FASTRTPS"), ("kilted", "FASTDDS")]
)
def test_each_distribution_gets_the_profile_under_the_name_that_it_knows(
    monkeypatch, distro, prefix
):
    monkeypatch.setattr("os.environ", {"ROS_DISTRO": distro})
    assert profile_environment(Path("p.xml")) == {f"{prefix}_DEFAULT_PROFILES_FILE": "p.xml"}


def test_a_list_is_read_as_launch_writes_it(tmp_path):
    (file := tmp_path / "p.yaml").write_text(
        "/fer:\n  ros__parameters:\n    ignore_regions: !!python/tuple [0.0, 0.0, 5.0, 5.0]\n"
    )
    assert read_parameters(file) == {"ignore_regions": [0, 0, 5, 5]}
