import json

import cv2
import numpy as np
import pytest
from graph import FakeCamera, publish_calibration
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from scenes import EMPTY, PAIR, SECOND, SMILING, small_film, write_bag
from sensor_msgs.msg import CompressedImage, Image

from fer_ros.messages.cdr import Message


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
    ("calibration", "cameras", "field_of_view", "message", "position"),
    [
        (None, 1, 60, "running", "approximate"),
        (None, 1, 0, "running", "none"),
        ({}, 1, 60, "running", "calibrated"),
        ({"focal": 0.0}, 1, 60, "running", "approximate"),
        ({"focal": 0.0}, 1, 0, "running", "none"),
        ({"width": 1280}, 1, 60, "is for 1280x480", "approximate"),
        ({"width": 1280}, 1, 0, "is for 1280x480", "none"),
        ({}, 2, 60, "2 publishers", "none"),
    ],
)
def test_a_position_is_calibrated_or_marked_as_approximate_or_zero(
    graph, vision, calibration, cameras, field_of_view, message, position
):
    if calibration is not None:
        publish_calibration(graph, **calibration)
    camera = [FakeCamera(graph) for _ in range(cameras)].pop()
    graph.fer(field_of_view=field_of_view)
    heard = graph.listen(vision.Detection2DArray, "fer/faces")
    report = graph.status(
        lambda r: message in r["message"] and (r["position"], r["faces"]) == (position, "1"),
        lambda: camera.send(SMILING),
    )
    assert report["level"] == (0 if message == "running" else 2)
    heard.clear()
    pose = camera.show(SMILING, lambda: heard)[-1].detections[0].results[0].pose
    assert pose.pose.position.z == (0 if position == "none" else pytest.approx(0.65, abs=0.15))
    assert pose.covariance.any() == (position == "approximate")


def test_the_debug_image_is_the_frame_with_drawings(graph):
    graph.fer()
    images = graph.listen(Image, "fer/debug_image")
    FakeCamera(graph).connected().show(SMILING, lambda: images)
    changed = (np.reshape(images[0].data, SMILING.shape) != SMILING).any(2)
    assert 0.01 < changed.mean() < 0.1


def test_the_compressed_debug_image_needs_no_subscriber_of_the_raw_one(graph):
    graph.fer()
    images = graph.listen(CompressedImage, "fer/debug_image/compressed")
    assert (
        f"{graph.namespace}/fer/" not in graph.status(lambda r: "exist" in r["message"])["message"]
    )
    FakeCamera(graph).connected().show(SMILING, lambda: images)
    picture = cv2.imdecode(np.frombuffer(images[0].data, np.uint8), cv2.IMREAD_COLOR)
    assert 0.005 < (cv2.absdiff(picture, SMILING) > 40).any(2).mean() < 0.1


def test_markers_come_with_a_frame_to_view_them_in_and_go_with_the_camera(graph):
    visualization = pytest.importorskip("visualization_msgs.msg")
    tf2, static = pytest.importorskip("tf2_msgs.msg"), []
    node, camera, words = graph.fer(), FakeCamera(graph).connected(), graph.words()
    camera.show(SMILING, lambda: "happy" in words)
    assert "/tf_static" not in [publisher.topic_name for publisher in node.publishers]

    heard = graph.listen(visualization.MarkerArray, "fer/markers")
    camera.show(SMILING, lambda: heard and heard[-1].markers[-1].text.endswith("1: happy"))
    latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    graph.node.create_subscription(tf2.TFMessage, "/tf_static", static.append, latched)
    [view] = graph.until(lambda: static)[0].transforms
    assert (view.header.frame_id, f"/{view.child_frame_id}") == (
        "optical",
        f"{graph.namespace}/fer_view",
    )
    node.trigger_deactivate()
    graph.until(lambda: len(heard[-1].markers) == 1)


def test_no_message_is_built_without_a_subscriber(graph, monkeypatch):
    pytest.importorskip("hri_msgs")
    publish_calibration(graph)
    graph.fer(ros4hri=True)
    monkeypatch.setattr(Message, "__init__", lambda _: pytest.fail("a message was built"))
    camera = FakeCamera(graph).connected()
    report = graph.status(lambda r: r["expression"] == "happy", lambda: camera.send(SMILING))
    assert report["frames_refused"] == "0"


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
