import pytest
from scenes import small_film, write_bag

pytest.importorskip("rosbags")


def heard_in(path):
    from rosbags.highlevel import AnyReader

    heard = {}
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            message = reader.deserialize(data, connection.msgtype)
            heard.setdefault(connection.topic.removeprefix("/fer/"), []).append(message)
    return heard


def test_a_result_bag_has_the_addressee_and_actions_and_honours_the_field_of_view(fer, tmp_path):
    bag, depths = write_bag(tmp_path / "bag", small_film(20)), {}
    for degrees in 0, 60, 90:
        output = tmp_path / f"{degrees}.mcap"
        assert fer("analyze", bag, "--output", output, "--field-of-view", degrees).code == 0
        heard = heard_in(output)
        words = [message.results[0].hypothesis.class_id for message in heard["addressee"]]
        assert words == [message.data for message in heard["expression"]]
        last, [doing] = heard["addressee"][-2], heard["actions"][-2].detections
        assert (last.id, doing.id, doing.results[0].hypothesis.class_id) == (
            "face1",
            "face1",
            "smile",
        )
        assert last.results[0].pose.covariance.any() == (degrees > 0)
        depths[degrees] = last.results[0].pose.pose.position.z
    assert depths[0] == 0
    assert depths[60] == pytest.approx(3**0.5 * depths[90])
    assert depths[60] > 0
