import numpy as np
import pytest
from graph import FakeCamera, publish_calibration
from rclpy.parameter import Parameter
from scenes import EMPTY, SMILING
from sensor_msgs.msg import Image

hri = pytest.importorskip("hri_msgs.msg")
tf2 = pytest.importorskip("tf2_msgs.msg")


def test_the_face_contract_of_rep_155(graph):
    node = graph.fer(ros4hri=True)
    tracked, tf = (
        graph.listen(hri.IdsList, "humans/faces/tracked"),
        graph.listen(tf2.TFMessage, "/tf"),
    )
    camera = FakeCamera(graph).connected()
    [name] = camera.show(SMILING, lambda: tracked and tracked[-1].ids)
    kinds = {
        "roi": hri.NormalizedRegionOfInterest2D,
        "cropped": Image,
        "aligned": Image,
        "landmarks": hri.FacialLandmarks,
        "expression": hri.Expression,
        "facs": hri.FacialActionUnits,
    }
    heard = [graph.listen(kind, f"humans/faces/{name}/{topic}") for topic, kind in kinds.items()]
    camera.show(SMILING, lambda: all(heard))
    roi, cropped, aligned, landmarks, expression, facs = (messages[-1] for messages in heard)

    assert 0.35 < roi.xmin < 0.5 < roi.xmax < 0.65
    assert {(i.width, i.height, i.encoding) for i in (cropped, aligned)} == {(128, 128, "bgr8")}
    pixels = np.reshape(cropped.data, (128, 128, 3))
    assert not pixels[:, :3].any()
    assert pixels[64, 64, 2] > pixels[64, 64, 0]
    points = landmarks.landmarks
    assert (landmarks.width, len(points)) == (640, 70)
    assert points[36].x < points[68].x < points[39].x < points[42].x < points[69].x < points[45].x
    assert (expression.expression, expression.header.frame_id) == ("happy", "optical")
    assert expression.valence > 0.5
    assert facs.intensity[12] > facs.intensity[15]

    assert tf == []
    publish_calibration(graph)
    transform, gaze = camera.show(SMILING, lambda: tf)[-1].transforms
    assert transform.child_frame_id == gaze.header.frame_id == f"face_{name}"
    assert gaze.child_frame_id == f"gaze_{name}"
    assert 0.5 < transform.transform.translation.z < 0.9
    node.trigger_deactivate()
    graph.until(lambda: tracked[-1].ids == [])


def test_faces_that_come_and_go_leak_no_publishers(graph):
    node = graph.fer(ros4hri=True, visit_seconds=0, scan_seconds=0)
    tracked, camera = (
        graph.listen(hri.IdsList, "humans/faces/tracked"),
        FakeCamera(graph).connected(),
    )
    before = len([*node.publishers])
    for _ in range(15):
        camera.show(SMILING, lambda: tracked and tracked[-1].ids)
        assert len([*node.publishers]) == before + 6
        camera.show(EMPTY, lambda: len([*node.publishers]) == before and not tracked[-1].ids)
    assert len({name for message in tracked for name in message.ids}) == 15


def test_a_namespaced_camera_can_move_its_faces_to_the_global_humans(graph):
    node, camera = graph.fer(ros4hri=True), FakeCamera(graph).connected()
    own = graph.listen(hri.IdsList, "humans/faces/tracked")
    [name] = camera.show(SMILING, lambda: own and own[-1].ids)
    assert node.set_parameters([Parameter("ros4hri_namespace", value="/humans")])[0].successful
    tracked = graph.listen(hri.IdsList, "/humans/faces/tracked")
    camera.show(SMILING, lambda: tracked and tracked[-1].ids == [name])
    boxes = graph.listen(hri.NormalizedRegionOfInterest2D, f"/humans/faces/{name}/roi")
    camera.show(SMILING, lambda: boxes)
    assert not [p for p in node.publishers if p.topic_name.startswith(f"{graph.namespace}/humans")]
