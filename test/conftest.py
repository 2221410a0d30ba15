import contextlib
import importlib.util
import io
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

# Ubuntu 22.04's pytest has no `pythonpath` option.
sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[1])]
# Humble always checks the types of a message's fields; later distributions, when asked.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

from fer_ros.cli import main
from fer_ros.process import tune_process

tune_process()

if importlib.util.find_spec("rclpy"):
    from fer_ros.ros.running import keep_on_loopback

    keep_on_loopback()
else:
    collect_ignore = ["ros", "behaviours"]


class Done(NamedTuple):
    code: int
    out: str
    err: str


def run_fer(*arguments):
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as err,
    ):
        code = main([str(argument) for argument in arguments])
    return Done(code, out.getvalue(), err.getvalue())


@pytest.fixture(scope="session")
def fer():
    return run_fer


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("FER+ and the sample clips are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    from scenes import write_dataset

    return write_dataset(tmp_path_factory.mktemp("dataset"))


@pytest.fixture(scope="session")
def gloomy_model(tmp_path_factory, dataset):
    """A model that reads Hopper as sad and Collins as angry."""
    folder = tmp_path_factory.mktemp("gloomy")
    shutil.copytree(dataset / "stern", folder / "Sadness")
    shutil.copytree(dataset / "beaming", folder / "Anger")
    assert run_fer("train", folder, "--output", folder / "gloomy.fer").code == 0
    return folder / "gloomy.fer"


@pytest.fixture(scope="session")
def demo_bag(tmp_path_factory):
    pytest.importorskip("rosbags")
    folder = tmp_path_factory.mktemp("demo")
    assert run_fer("demo", "--write-bag", "--output", folder).code == 0
    return folder / "scene"


@pytest.fixture(scope="session")
def ros():
    pytest.importorskip("rclpy")
    from fer_ros.ros.running import ros_session

    with ros_session():
        yield


@pytest.fixture
def graph(ros):
    from graph import Graph

    with contextlib.closing(Graph()) as graph:
        yield graph
