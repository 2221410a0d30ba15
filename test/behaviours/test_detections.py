"""What the leaves read from a message's bytes is what rclpy wrote there."""

import pytest
from leaves import as_heard, detection, detections

vision = pytest.importorskip("vision_msgs.msg")


@pytest.mark.parametrize("length", range(9))
def test_text_of_any_length_moves_the_fields_after_it(length):
    text = "x" * length
    faces = {f"a{text}": {text: 0.25, "müde": 0.5}, "b": {"sad": 0.125, f"y{text}": 1.0}}
    message = detections(**faces)
    message.header.frame_id = message.detections[1].header.frame_id = text
    heard = as_heard(message)
    assert heard.scores == faces
    assert heard.words == {f"a{text}": text, "b": "sad"}
    assert heard.message == message
    assert as_heard(detection(text, "happy")).words == {text: "happy"}


def test_a_face_without_results_has_no_word():
    message = detections(b="sad")
    message.detections.insert(0, vision.Detection2D(id="a"))
    assert as_heard(message).words == {"b": "sad"}
    assert as_heard(detections()).scores == {}
