import pytest

pytest.importorskip("rosbags")


def test_facial_action_units_hash_as_in_hri_msgs_2():
    from fer_ros.recordings.bags.types import typestore

    assert (
        typestore().hash_rihs01("hri_msgs/msg/FacialActionUnits")
        == "RIHS01_43f431104624b6ff7f84350f1faa3747efc8a9330dee942b717a08830a267ed3"
    )
