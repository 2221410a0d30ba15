import subprocess
import sys
import threading

from graph import FakeCamera
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from scenes import STERN, posed

SCOWL = posed(STERN, "angry", 1.4)


def teach(*arguments):
    command = [sys.executable, "-m", "fer_ros.cli", "teach", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_a_person_follows_the_prompts_on_a_topic_and_the_running_node_knows_them(graph, tmp_path):
    camera, model, lines = FakeCamera(graph), tmp_path / "me.fer", [""]
    session = "--labels", "neutral", "scowl", "--seconds", 2, "--takes", 1, "--output", model
    with teach("--topic", f"{graph.namespace}/image", *session) as process:
        reader = threading.Thread(target=lambda: [lines.append(line) for line in process.stdout])
        reader.start()
        camera.show(STERN, lambda: "scowl" in lines[-1] or process.poll() is not None)
        camera.show(SCOWL, lambda: process.poll() is not None)
        reader.join()
    assert process.returncode == 0, lines
    graph.fer()
    words = graph.words()
    change = Parameter("model", value=str(model)).to_parameter_msg()
    assert (
        graph.call(SetParameters, "fer/set_parameters", parameters=[change]).results[0].successful
    )
    camera.show(SCOWL, lambda: "scowl" in words)


def test_a_silent_topic_names_those_that_exist(graph, tmp_path):
    FakeCamera(graph, "other")
    with teach("--topic", "/nothing", "--output", tmp_path / "m.fer") as process:
        out = process.communicate()[0]
    assert process.returncode == 2
    assert f"{graph.namespace}/other" in out
