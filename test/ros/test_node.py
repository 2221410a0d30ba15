import json

import numpy as np
import pytest
from graph import FakeCamera, publish_calibration
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from scenes import EMPTY, PAIR, SECOND, SMILING, small_film, write_bag
from sensor_msgs.msg import Image


@pytest.fixture
def vision():
    return pytest.importorskip("vision_msgs.msg")


def word(detection):
    return detection.results[0].hypothesis.class_id


def set_parameter(graph, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return graph.call(SetParameters, "fer/set_parameters", parameters=parameters).results[0]


def change_state(graph, label):
    assert graph.call(ChangeState, "fer/change_state", transition=Transition(label=label)).success


def test_faces_carry_the_header_the_steady_label_and_a_position(graph, vision):
    graph.fer("--ros-args", "-r", "image:=head/image_raw")
    publish_calibration(graph, "head/camera_info")
    heard, camera = (
        graph.listen(vision.Detection2DArray, "fer/faces"),
        FakeCamera(graph, "head/image_raw").connected(),
    )
    camera.show(EMPTY, lambda: heard)
    assert heard[0].detections == []
    camera.show(PAIR, lambda: [*map(word, heard[-1].detections)] == ["happy", "neutral"])
    stamp = camera.message(PAIR).header.stamp
    camera.send(PAIR, stamp.sec * SECOND + stamp.nanosec)
    graph.until(lambda: heard[-1].header.stamp == stamp)
    near, far = heard[-1].detections
    scores = [result.hypothesis.score for result in near.results]
    assert (near.header.frame_id, len(scores), scores) == (
        "optical",
        7,
        sorted(scores, reverse=True),
    )
    assert near.bbox.center.position.x == pytest.approx(450, abs=20)
    here, there = (face.results[0].pose.pose.position for face in (near, far))
    assert 0.5 < here.z < 0.8 < there.z
    assert here.x > 0 > there.x
    assert near.id != far.id
    assert near.id[0].isalpha()


@pytest.mark.parametrize(
    ("calibration", "cameras", "message"),
    [
        ({"focal": 0.0}, 1, "not calibrated"),
        ({"width": 1280}, 1, "is for 1280x480"),
        ({}, 2, "2 publishers"),
    ],
)
def test_no_position_rather_than_a_wrong_one(graph, vision, calibration, cameras, message):
    graph.fer()
    publish_calibration(graph, **calibration)
    heard = graph.listen(vision.Detection2DArray, "fer/faces")
    camera = [FakeCamera(graph) for _ in range(cameras)].pop().connected()
    assert (
        graph.status(lambda r: message in r["message"], lambda: camera.send(SMILING))["level"] == 2
    )
    assert heard[-1].detections[0].results[0].pose.pose.position.z == 0


def test_the_debug_image_is_the_frame_with_drawings(graph):
    graph.fer()
    images = graph.listen(Image, "fer/debug_image")
    FakeCamera(graph).connected().show(SMILING, lambda: images)
    changed = (np.reshape(images[0].data, SMILING.shape) != SMILING).any(2)
    assert 0.01 < changed.mean() < 0.1


def test_when_the_camera_dies_everyone_leaves(graph, vision):
    graph.fer(camera_timeout=0.7)
    words, events = graph.words(), graph.listen(vision.Detection2D, "fer/events")
    FakeCamera(graph).connected().show(SMILING, lambda: "happy" in words)
    graph.until(lambda: words[-1] == "no_camera" and word(events[-1]) == "left")
    assert [*map(word, events)] == ["appeared", "happy", "left"]
    assert len({event.id for event in events}) == 1


def test_deactivating_drops_the_camera_and_forgets_all_faces(graph, vision):
    graph.fer(autostart=False)
    words, events, camera = (
        graph.words(),
        graph.listen(vision.Detection2D, "fer/events"),
        FakeCamera(graph),
    )
    assert graph.call(GetState, "fer/get_state").current_state.label == "unconfigured"
    change_state(graph, "configure")
    for _ in range(2):
        assert camera.publisher.get_subscription_count() == 0
        change_state(graph, "activate")
        camera.connected().show(SMILING, lambda: words[-1:] == ["happy"])
        change_state(graph, "deactivate")
        graph.until(
            lambda: words[-1] == "no_camera" and not camera.publisher.get_subscription_count()
        )
    graph.until(lambda: len(events) == 6)
    assert [*map(word, events)] == ["appeared", "happy", "left"] * 2
    assert events[0].id != events[-1].id


def test_parameters_are_described_and_a_bad_value_leaves_the_old_one(graph, tmp_path):
    node = graph.fer()
    [described] = graph.call(
        DescribeParameters, "fer/describe_parameters", names=["max_rate"]
    ).descriptors
    assert described.description
    assert described.floating_point_range[0].to_value == 1000
    assert set_parameter(graph, "hold_seconds", 1).successful
    assert set_parameter(graph, "ignore_regions", [0, 0, 10, 10]).successful
    (tmp_path / "bad.fer").write_text("no")
    for name, value, reason in [
        ("hold_seconds", -1, "from 0.0 to 60.0"),
        ("hold_seconds", 99.0, "out of range"),
        ("hold_seconds", "long", "must be a number"),
        ("method", "svm", "must be one of"),
        ("model", str(tmp_path / "bad.fer"), "not written by"),
    ]:
        before, result = node.get_parameter(name).value, set_parameter(graph, name, value)
        assert (result.successful, reason in result.reason) == (False, True), result.reason
        assert node.get_parameter(name).value == before


def test_methods_and_models_are_swapped_while_it_runs(graph, gloomy_model):
    graph.fer()
    words, camera = graph.words(), FakeCamera(graph).connected()
    for method in "pattern_svm", "shape_texture":
        assert set_parameter(graph, "method", method).successful
        report = graph.status(lambda r: r["expression"] == "happy", lambda: camera.send(SMILING))
        assert report["model"] == method
    assert set_parameter(graph, "model", str(gloomy_model)).successful
    camera.show(SMILING, lambda: words[-1] == "angry")


def test_two_namespaced_nodes_share_no_topic_and_no_id(graph, vision):
    events = []
    for name in "left", "right":
        graph.fer(namespace=f"/{name}")
        events.append(graph.listen(vision.Detection2D, f"{name}/fer/events"))
        FakeCamera(graph, f"{name}/image").connected().show(SMILING, lambda: len(events[-1]) == 2)
    assert [len(each) for each in events] == [2, 2]
    assert events[0][0].id != events[1][0].id


def test_in_lock_step_the_node_and_analyze_give_the_same_results(graph, vision, fer, tmp_path):
    pytest.importorskip("rosbags")
    film = small_film(30)
    fer("analyze", write_bag(tmp_path / "bag", film), "--output", tmp_path / "r.jsonl")
    graph.fer()
    heard, camera = (
        graph.listen(vision.Detection2DArray, "fer/faces"),
        FakeCamera(graph).connected(),
    )
    for (stamp_ns, image), line in zip(
        film, (tmp_path / "r.jsonl").read_text().splitlines(), strict=True
    ):
        heard.clear()
        camera.publisher.publish(camera.message(image, stamp_ns))
        [live], [offline] = graph.until(lambda: heard)[0].detections, json.loads(line)["faces"]
        scores = {r.hypothesis.class_id: round(r.hypothesis.score, 4) for r in live.results}
        assert (word(live), round(live.bbox.size_x, 2)) == (
            offline["expression"],
            offline["box"][2],
        )
        assert scores == {**offline["probabilities"], word(live): offline["confidence"]}
