"""Our CDR bytes, read by rclpy's own deserialisation."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenes import PAIR
from scipy.spatial.transform import Rotation

from fer_ros import Recognizer
from fer_ros.faces.location import Intrinsics, locate
from fer_ros.frames.calibration import approximate_intrinsics
from fer_ros.messages.cdr import Header
from fer_ros.messages.images import compressed_image, raw_image
from fer_ros.messages.markers import marker_array, view_transform
from fer_ros.messages.results import TOPICS, Results
from fer_ros.messages.ros4hri import FACE_TOPICS, FaceMessages, face_frames, ids_list
from fer_ros.observation import Event, Observation, Pose

serialization = pytest.importorskip("rclpy.serialization")

CAMERA = Intrinsics(550, 550, 320, 240)
HEADER = Header(1_700_000_000_123_456_789, "optical")
# Each length shifts the padding of all that follows.
FRAME_IDS = ["x" * length for length in range(9)] + ["kaméra/光"]


def read(kind, data):
    """The message, once it is known that rclpy would have written just as many bytes."""
    package, name = kind.split("/")
    message_class = getattr(pytest.importorskip(f"{package}.msg"), name)
    message = serialization.deserialize_message(data, message_class)
    # Some middleware pads a message to a multiple of four bytes.
    assert 0 <= len(serialization.serialize_message(message)) - len(data) < 4
    return message


def header_of(message):
    stamp = message.header.stamp
    return Header(stamp.sec * 10**9 + stamp.nanosec, message.header.frame_id)


def scores(detection):
    return [(result.hypothesis.class_id, result.hypothesis.score) for result in detection.results]


def xyz(point):
    return point.x, point.y, point.z


def turn(quaternion):
    return Rotation.from_quat([*xyz(quaternion), quaternion.w])


@pytest.fixture(scope="module")
def seen():
    still = Recognizer().process_still(PAIR)
    near = replace(still.faces[0], expression="happy", confidence=0.75, speaking=True)
    far = replace(still.faces[1], id=1234, expression="unknown", confidence=0.0, attentive=False)
    events = [Event("appeared", far), Event("changed", near)]
    return Observation(0, [near, far], events, near, "happy", "", near.id)


def results_of(seen, header=HEADER, camera=CAMERA):
    results = Results("run")
    results.update(header, seen, camera)
    return results


def on(topic, results):
    return [read(TOPICS[topic], data) for data in results.messages(topic)]


@pytest.mark.parametrize("frame_id", FRAME_IDS)
def test_every_field_of_the_results_arrives(seen, frame_id):
    header = HEADER._replace(frame_id=frame_id)
    results = results_of(seen, header)
    [faces], [actions] = on("faces", results), on("actions", results)
    assert header_of(faces) == header_of(actions) == header
    for face, detection, doing in zip(
        seen.faces, faces.detections, actions.detections, strict=True
    ):
        x, y, width, height = face.box
        box, pose = detection.bbox, detection.results[0].pose
        assert (header_of(detection), detection.id) == (header, f"run{face.id}")
        assert (box.center.position.x, box.center.position.y) == (x + width / 2, y + height / 2)
        assert (box.size_x, box.size_y, box.center.theta) == (width, height, 0)
        ranked = sorted(face.probabilities.items(), key=lambda score: -score[1])
        others = [score for score in ranked if score[0] != face.expression]
        assert scores(detection) == [(face.expression, face.confidence), *others]
        orientation = *xyz(pose.pose.orientation), pose.pose.orientation.w
        assert (xyz(pose.pose.position), orientation) == locate(face, CAMERA)
        assert not pose.covariance.any()
        assert {result.pose.pose.orientation.w for result in detection.results[1:]} == {1}
        assert (header_of(doing), doing.id, doing.bbox) == (header, detection.id, box)
        states = {"speaking": face.speaking, "attentive": face.attentive}
        assert dict(scores(doing)) == {**face.actions, **states}
    assert on("addressee", results) == [faces.detections[0]]
    assert [word.data for word in on("expression", results)] == ["happy"]
    assert [(event.id, scores(event)[0]) for event in on("events", results)] == [
        ("run1234", ("appeared", seen.faces[1].score)),
        ("run1", ("happy", 0.75)),
    ]


def test_a_hidden_addressee_keeps_their_id_and_word_but_has_no_place(seen):
    results, bystanders = results_of(seen), seen.faces[1:]
    for word, number, expected in [
        ("happy", 1, ("run1", [("happy", 0.75)])),
        ("unknown", 1, ("run1", [("unknown", 0.0)])),
        ("unknown", None, ("", [("unknown", 0.0)])),
    ]:
        results.update(HEADER, Observation(0, bystanders, [], None, word, "", number), CAMERA)
        [message] = on("addressee", results)
        assert (message.id, scores(message)) == expected
        assert (message.bbox.size_x, message.results[0].pose.pose.position.z) == (0, 0)


@pytest.mark.parametrize("true_view", [50, 60, 75])
def test_an_approximate_position_has_a_covariance_that_covers_other_lenses(seen, true_view):
    [message] = on("addressee", results_of(seen, camera=approximate_intrinsics(60, 480, 640)))
    pose = message.results[0].pose
    covariance = pose.covariance.reshape(6, 6)
    assert not covariance[3:].any()
    assert (covariance == covariance.T).all()
    assert (np.linalg.eigvalsh(covariance[:3, :3]) > 0).all()
    focal = 320 / np.tan(np.radians(true_view / 2))
    truth = locate(seen.addressee, Intrinsics(focal, focal, 319.5, 239.5)).position
    error = np.subtract(xyz(pose.pose.position), truth)
    deviations = np.sqrt(error @ np.linalg.solve(covariance[:3, :3], error))
    assert deviations < (1e-9 if true_view == 60 else 1.2)


@pytest.mark.parametrize("frame_id", FRAME_IDS)
def test_markers_replace_the_old_ones_with_each_head_and_its_label(seen, frame_id):
    results = results_of(seen, HEADER._replace(frame_id=frame_id))
    clear, *markers = read("visualization_msgs/MarkerArray", marker_array(results)).markers
    assert clear.action == clear.DELETEALL
    assert {header_of(marker) for marker in markers} == {(HEADER.stamp_ns, frame_id or "camera")}
    assert len({(marker.ns, marker.id) for marker in [clear, *markers]}) == 7
    head, arrow, label = markers[:3]
    assert (head.type, arrow.type, label.type) == (head.SPHERE, head.ARROW, head.TEXT_VIEW_FACING)
    assert xyz(head.pose.position) == locate(seen.addressee, CAMERA).position
    assert label.pose.position.y < head.pose.position.y
    assert [m.text for m in markers if m.text] == ["run1: happy, speaking", "run1234: unknown"]
    assert (arrow.color.g > arrow.color.b, markers[4].color.g > markers[4].color.b) == (True, False)
    assert all(m.lifetime.sec and m.frame_locked and m.color.a and m.scale.z for m in markers)


def test_faces_without_a_position_have_no_markers(seen):
    data = marker_array(results_of(seen, camera=None))
    assert len(read("visualization_msgs/MarkerArray", data).markers) == 1


def test_the_view_frame_has_x_along_the_optical_axis_and_z_up(seen):
    [view] = read("tf2_msgs/TFMessage", view_transform(results_of(seen), "fer_view")).transforms
    assert (view.header.frame_id, view.child_frame_id) == ("optical", "fer_view")
    axes = turn(view.transform.rotation).apply([[1, 0, 0], [0, 0, 1]])
    np.testing.assert_allclose(axes, [[0, 0, 1], [0, -1, 0]], atol=1e-9)


def test_the_gaze_of_a_frontal_face_has_z_towards_the_camera_and_y_down(seen):
    frontal = replace(seen.addressee, pose=Pose(0, 0, 0))
    column, row = frontal.landmarks[27] - 0.5
    results = results_of(replace(seen, faces=[frontal]), camera=Intrinsics(550, 550, column, row))
    face, gaze = read("tf2_msgs/TFMessage", face_frames(results)).transforms
    assert (header_of(face), face.child_frame_id) == (HEADER, "face_run1")
    assert (header_of(gaze), gaze.child_frame_id) == ((HEADER.stamp_ns, "face_run1"), "gaze_run1")
    assert xyz(gaze.transform.translation) == (0, 0, 0)
    axes = (turn(face.transform.rotation) * turn(gaze.transform.rotation)).apply(np.eye(3)[1:])
    np.testing.assert_allclose(axes, [[0, 1, 0], [0, 0, -1]], atol=1e-9)


@pytest.mark.parametrize("frame_id", FRAME_IDS[:4])
def test_each_ros4hri_message_has_its_header_and_length(seen, frame_id):
    header = HEADER._replace(frame_id=frame_id)
    messages = FaceMessages(header, seen.addressee, PAIR.shape, lambda: PAIR)
    for topic, kind in FACE_TOPICS.items():
        assert header_of(read(kind, getattr(messages, topic)())) == header
    assert read("hri_msgs/IdsList", ids_list(header, ["a1", "bcd22"])).ids == ["a1", "bcd22"]


def test_facs_are_indexed_by_action_unit_and_a_covered_mouth_has_no_confidence(seen):
    def facs(face):
        return read(FACE_TOPICS["facs"], FaceMessages(HEADER, face, PAIR.shape, None).facs())

    face = seen.addressee
    units = facs(face)
    names = "smile", "brow_raise", "brow_raise", "eyes_closed"
    assert units.intensity[[12, 1, 2, 43]] == pytest.approx([face.actions[n] for n in names])
    assert units.intensity[50] == 1
    assert [*units.confidence.nonzero()[0]] == [1, 2, 4, 5, 7, 10, 12, 15, 26, 43, 50]
    assert [*facs(replace(face, reason="covered")).confidence.nonzero()[0]] == [1, 2, 4, 5, 7, 43]


def test_images_arrive_whole_also_from_a_view_of_an_array():
    picture = PAIR[::2, :301]
    raw = read("sensor_msgs/Image", raw_image(HEADER, picture))
    assert (raw.height, raw.width, raw.step, raw.encoding) == (240, 301, 903, "bgr8")
    np.testing.assert_array_equal(np.reshape(raw.data, picture.shape), picture)
    jpeg = read("sensor_msgs/CompressedImage", compressed_image(HEADER, picture))
    decoded = cv2.imdecode(np.frombuffer(jpeg.data, np.uint8), cv2.IMREAD_COLOR)
    assert (header_of(jpeg), "jpeg" in jpeg.format) == (HEADER, True)
    assert cv2.absdiff(decoded, picture).mean() < 3
