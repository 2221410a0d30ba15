import contextlib
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from graph import FakeCamera
from lifecycle_msgs.srv import GetState
from rcl_interfaces.srv import ListParameters
from scenes import SMILING, in_turn, small_film, write_bag
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import String


@pytest.fixture
def start(graph):
    with contextlib.ExitStack() as stack:

        def start(name, *arguments, command=None):
            code = f"from fer_ros.ros.executables import {name}; {name}()"
            ours = [sys.executable, "-c", code, "--ros-args", "-r", f"__ns:={graph.namespace}"]
            process = subprocess.Popen(
                [*(command or ours), *arguments],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="there is no ros2 command")


def finish(process, number=signal.SIGINT):
    process.send_signal(number)
    output = process.communicate(timeout=20)[0]
    assert (process.returncode, "Traceback" in output) == (0, False), output
    return output


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_visit_and_then_the_node(graph, start, number):
    process, words = start("fer_node", "-p", "camera_timeout:=60"), graph.words()
    FakeCamera(graph).connected().show(SMILING, lambda: "happy" in words)
    finish(process, number)
    graph.until(lambda: words[-1] == "no_camera")


@pytest.mark.parametrize("name", ["fer_node", "fer_source", "fer_behaviour"])
def test_a_signal_during_the_imports_exits_cleanly(graph, start, name):
    process = start(name)
    graph.until(lambda: "rclpy" in Path(f"/proc/{process.pid}/maps").read_text())
    assert "Error" not in finish(process)


def test_the_program_serves_holds_services_and_a_new_camera_between_frames(graph, start):
    """It takes frames by a loop of its own, which must leave nothing else waiting."""
    process, words = start("fer_node", "-p", "camera_timeout:=60"), graph.words()
    hold = graph.node.create_publisher(String, "fer/hold_addressee", 1)
    for reliable in True, False:
        camera = FakeCamera(graph, reliable=reliable).connected()
        words.clear()
        camera.show(SMILING, lambda: words.count("happy") > 10)
        graph.until(hold.get_subscription_count)
        hold.publish(String(data="stranger1"))
        camera.unplug()
    assert graph.call(GetState, "fer/get_state").current_state.label == "active"
    graph.status(lambda report: int(report["frames_processed"]) > 2)
    assert "Cannot hold 'stranger1'" in finish(process)


def test_the_program_describes_itself_and_follows_a_zoom_while_frames_come(graph, start):
    vision = pytest.importorskip("vision_msgs.msg")
    start("fer_node", "-p", "camera_timeout:=60")
    camera, heard = FakeCamera(graph).connected(), graph.listen(vision.Detection2D, "fer/addressee")
    infos = graph.node.create_publisher(CameraInfo, "camera_info", 1)
    info = CameraInfo(width=640, height=480, k=[0.0, 0.0, 320.0, 0.0, 0.0, 240.0, 0.0, 0.0, 1.0])

    def send():
        infos.publish(info)
        camera.send(SMILING)

    def depth():
        return heard[-1].results[0].pose.pose.position.z if heard else 0

    info.k[[0, 4]] = 1100
    graph.until(lambda: 1 < depth() < 1.6, send)
    info.k[[0, 4]] = 2200
    graph.until(lambda: depth() > 2, send)
    client = graph.node.create_client(ListParameters, "fer/list_parameters")
    graph.until(client.service_is_ready, send)
    answer = client.call_async(ListParameters.Request())
    graph.until(answer.done, send)
    assert "max_rate" in answer.result().result.names


def test_a_bad_parameter_at_the_start_is_one_line(start):
    process = start("fer_node", "-p", "method:=svm")
    lines = process.communicate(timeout=20)[0].splitlines()
    # Kilted and Cyclone DDS warn of the variables that keep the tests on loopback.
    [line] = [line for line in lines if not re.match(r"\[WARN\] \S+ \[(rcl|rmw_\w+)\]", line)]
    assert (process.returncode, line.startswith("fer_node: method must be one of")) == (1, True)


def test_a_misspelt_parameter_and_a_file_for_another_node_are_named(graph, start, tmp_path):
    (tmp_path / "p.yaml").write_text("fer_node:\n  ros__parameters:\n    max_rate: 5\n")
    process = start("fer_node", "-p", "maxrate:=5", "--params-file", tmp_path / "p.yaml")
    words = graph.words()
    graph.until(lambda: words)
    output = finish(process)
    assert "'maxrate'; the nearest is 'max_rate'" in output
    assert f"sets nothing for {graph.namespace}/fer" in output


def test_a_looping_bag_plays_into_the_node(graph, start, tmp_path):
    pytest.importorskip("rosbags")
    graph.fer()
    bag, words = write_bag(tmp_path / "bag", small_film(12)), graph.words()
    process = start("fer_source", "-p", f"source:={bag}", "-p", "loop:=true")
    graph.until(lambda: in_turn(words).count("happy") == 2)
    finish(process)


@needs_ros2
@pytest.mark.parametrize("file", ["fer.launch.py", "demo.launch.py"])
def test_the_launch_files(graph, start, file):
    words = graph.words()
    arguments = "source:=demo", f"namespace:={graph.namespace}"
    process = start("", *arguments, command=["ros2", "launch", "--noninteractive", "fer_ros", file])
    graph.until(lambda: "happy" in words)
    assert "process has died" not in finish(process)


@needs_ros2
def test_a_number_stays_text_in_a_launch_argument(start):
    process = start("", "model:=123", command=["ros2", "launch", "fer_ros", "fer.launch.py"])
    assert "cannot read the model 123" in process.communicate(timeout=20)[0]


ROBOT = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription, TimerAction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration

def generate_launch_description():
    said = ["robot goes on with ", LaunchConfiguration("use_sim_time")]
    return LaunchDescription([
        DeclareLaunchArgument("{name}", default_value="standard"),
        IncludeLaunchDescription(PythonLaunchDescriptionSource("{ours}"), launch_arguments=[("source", "demo")]),
        DeclareLaunchArgument("use_sim_time", default_value="its own default"),
        TimerAction(period=4.0, actions=[ExecuteProcess(cmd=["echo", said], output="screen")]),
    ])
"""


@needs_ros2
@pytest.mark.parametrize(
    "name", ["model", "max_rate"], ids=["the node fails", "an argument is bad"]
)
def test_our_failure_ends_our_processes_alone_and_nothing_leaks_out(tmp_path, name):
    ours = Path(__file__).parents[2] / "launch/fer.launch.py"
    (robot := tmp_path / "robot.launch.py").write_text(ROBOT.format(name=name, ours=ours))
    done = subprocess.run(
        ["ros2", "launch", "--noninteractive", robot], capture_output=True, text=True, timeout=60
    )
    assert "standard" in done.stdout
    assert "robot goes on with its own default" in done.stdout


@needs_ros2
def test_rviz_is_started_in_the_nodes_namespace_and_its_end_ends_nothing_else(
    graph, start, tmp_path, monkeypatch
):
    """A script that prints its arguments stands in for RViz2, which needs a screen."""
    for name in "share/ament_index/resource_index/packages/rviz2", "lib/rviz2/rviz2":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\nexit 1\n')
        (tmp_path / name).chmod(0o755)
    (tmp_path / "share/rviz2").mkdir()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=":")
    words, arguments = (
        graph.words(),
        ["source:=demo", "rviz:=true", f"namespace:={graph.namespace}"],
    )
    process = start("", *arguments, command=["ros2", "launch", "-n", "fer_ros", "fer.launch.py"])
    graph.until(lambda: "happy" in words)
    finish(process)
    given = (tmp_path / "arguments").read_text().split()
    assert "fer/markers" in Path(given[given.index("-d") + 1]).read_text()
    assert f"/{given[given.index('-f') + 1]}" == f"{graph.namespace}/fer_view"
    assert f"__ns:={graph.namespace}" in given
