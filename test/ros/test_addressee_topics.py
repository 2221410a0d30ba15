import pytest
from graph import FakeCamera
from scenes import PAIR
from std_msgs.msg import String

from fer_ros.labels import ACTIONS

vision = pytest.importorskip("vision_msgs.msg")

NEAR_ALONE = PAIR.copy()
NEAR_ALONE[:, :320] = PAIR[0, 0]


def word(detection):
    return detection.results[0].hypothesis.class_id


def holder(graph):
    publisher = graph.node.create_publisher(String, "fer/hold_addressee", 10)
    graph.until(publisher.get_subscription_count)
    return lambda face_id: publisher.publish(String(data=face_id))


def test_without_a_camera_the_addressee_topic_says_so_with_the_present_time(graph):
    graph.fer()
    heard = graph.listen(vision.Detection2D, "fer/addressee")
    graph.until(lambda: len(heard) >= 3)
    assert {(word(message), message.id) for message in heard} == {("no_camera", "")}
    assert len({(m.header.stamp.sec, m.header.stamp.nanosec) for m in heard}) == len(heard)


def test_actions_are_of_the_same_faces(graph):
    graph.fer()
    faces = graph.listen(vision.Detection2DArray, "fer/faces")
    actions = graph.listen(vision.Detection2DArray, "fer/actions")
    FakeCamera(graph).connected().show(PAIR, lambda: actions and len(actions[-1].detections) == 2)
    header = actions[-1].header
    [twin] = graph.until(lambda: [message for message in faces if message.header == header])
    [both] = [message.detections for message in actions if message.header == header]
    assert [(d.id, d.bbox) for d in both] == [(d.id, d.bbox) for d in twin.detections]
    near, far = ({r.hypothesis.class_id: r.hypothesis.score for r in d.results} for d in both)
    assert [*near] == [*ACTIONS, "speaking", "attentive"]
    assert near["smile"] > far["smile"]
    assert (near["speaking"], near["attentive"]) == (0, 1)


def test_a_held_addressee_stays_while_hidden_and_is_never_the_bystander(graph, capfd):
    graph.fer(visit_seconds=600)
    heard = graph.listen(vision.Detection2D, "fer/addressee")
    faces = graph.listen(vision.Detection2DArray, "fer/faces")
    camera, hold = FakeCamera(graph).connected(), holder(graph)
    camera.show(PAIR, lambda: heard and word(heard[-1]) == "happy" and faces)
    near, far = (face.id for face in faces[-1].detections)
    assert heard[-1].id == near

    hold(far)
    camera.show(PAIR, lambda: (heard[-1].id, word(heard[-1])) == (far, "neutral"))
    heard.clear()
    strangers = [f"other{near[5:]}", f"{near[:5]}99", f"{near[:5]}0{near[5:]}", "9" * 5000]
    for stranger in strangers:
        hold(stranger)
        hold(stranger)
    camera.show(NEAR_ALONE, lambda: len(heard) > 30 and word(heard[-1]) == "unknown")
    assert {message.id for message in heard} == {far}
    assert "happy" not in {*map(word, heard)}
    assert (heard[-1].bbox.size_x, heard[-1].results[0].pose.pose.position.z) == (0, 0)
    assert capfd.readouterr().err.count("Cannot hold") == len(strangers)

    hold("")
    camera.show(NEAR_ALONE, lambda: (heard[-1].id, word(heard[-1])) == (near, "happy"))
