import time

import pytest
from graph import FakeCamera, publish_calibration
from rclpy.utilities import get_rmw_implementation_identifier
from rosgraph_msgs.msg import Clock
from scenes import EMPTY, SECOND, SMILING, in_turn
from std_msgs.msg import ByteMultiArray

from fer_ros import Recognizer
from fer_ros.ros.video_transports import TRANSPORTS


@pytest.mark.parametrize("reliable", [True, False])
@pytest.mark.parametrize(
    ("topic", "compressed"),
    [("image", False), ("image/compressed", True), ("image/zstd", True), ("image", True)],
)
def test_any_camera_connects_with_no_option_set(graph, reliable, topic, compressed):
    words, camera = graph.words(), FakeCamera(graph, topic, reliable, compressed)
    graph.fer()
    camera.connected().show(SMILING, lambda: "happy" in words)
    assert in_turn(words)[-2:] == ["unknown", "happy"]


def test_a_camera_that_restarts_with_the_other_reliability(graph):
    graph.fer()
    words = graph.words()
    for reliable, image, word in (
        (True, SMILING, "happy"),
        (False, EMPTY, "nobody"),
        (True, SMILING, "happy"),
    ):
        camera = FakeCamera(graph, reliable=reliable).connected()
        camera.show(image, lambda word=word: words[-1:] == [word])
        camera.unplug()
    assert [word for word in in_turn(words) if word in ("happy", "nobody")] == [
        "happy",
        "nobody",
        "happy",
    ]


def test_compressed_is_taken_on_request_although_raw_exists(graph):
    graph.fer(image_transport="compressed")
    raw, _ = FakeCamera(graph), FakeCamera(graph, "image/compressed", compressed=True).connected()
    assert raw.publisher.get_subscription_count() == 0


def test_without_images_it_says_no_camera_and_names_the_topics_that_exist(graph):
    graph.fer()
    words, _ = graph.words(), FakeCamera(graph, "usb/image_raw")
    report = graph.status(lambda report: "usb/image_raw" in report["message"])
    assert report["level"] == 2
    assert f"No images on {graph.namespace}/image" in report["message"]
    assert len(words) >= 2
    assert {*words} == {"no_camera"}


@pytest.mark.parametrize(
    ("distro", "choice"),
    [
        ("humble", "ffmpeg raw --ros-args"),
        ("jazzy", "--ros-args -p in_transport:=ffmpeg -p out_transport:=raw"),
    ],
)
def test_a_video_transport_is_named_with_the_command_that_decodes_it(
    graph, monkeypatch, distro, choice
):
    # The video types are in no wheel, so another type takes their place in the table.
    ffmpeg = TRANSPORTS["ffmpeg_image_transport_msgs/msg/FFMPEGPacket"]
    monkeypatch.setitem(TRANSPORTS, "std_msgs/msg/ByteMultiArray", ffmpeg)
    monkeypatch.setenv("ROS_DISTRO", distro)
    graph.fer()
    graph.node.create_publisher(ByteMultiArray, "image/ffmpeg", 1)
    image = f"{graph.namespace}/image"
    message = graph.status(lambda report: "republish" in report["message"])["message"]
    assert f"republish {choice} -r in/ffmpeg:={image}/ffmpeg -r out:=/decoded`" in message
    assert message.endswith(f"image:=/decoded camera_info:={graph.namespace}/camera_info")


def test_a_bad_frame_is_counted_and_the_node_goes_on(graph):
    graph.fer()
    words, camera = graph.words(), FakeCamera(graph).connected()
    short = camera.message(SMILING)
    short.step = 5
    camera.publisher.publish(short)
    report = graph.status(lambda report: report["frames_refused"] == "1")
    assert "step is 5" in report["last_refusal"]
    camera.show(SMILING, lambda: "happy" in words)


def test_of_a_burst_only_the_newest_is_processed_and_the_rest_are_counted(graph):
    graph.fer(scan_seconds=0)
    words, camera = graph.words(), FakeCamera(graph).connected()
    camera.show(EMPTY, lambda: "nobody" in words)
    for _ in range(4):
        camera.publisher.publish(camera.message(EMPTY))
    camera.publisher.publish(camera.message(SMILING))
    time.sleep(0.2)  # DDS delivers while the node is not looking
    dropped = "0" if "cyclonedds" in get_rmw_implementation_identifier() else "4"
    assert graph.status(lambda report: report["faces"] == "1")["frames_dropped"] == dropped


def test_max_rate_caps_the_rate(graph):
    graph.fer(max_rate=4)
    camera, started = FakeCamera(graph).connected(), time.monotonic()
    report = graph.status(lambda r: int(r["frames_dropped"]) > 10, lambda: camera.send(EMPTY))
    assert 1 <= int(report["frames_processed"]) <= 4 * (time.monotonic() - started) + 2


def test_labels_settle_although_every_stamp_is_zero(graph):
    graph.fer()
    words = graph.words()
    assert FakeCamera(graph).connected().show(SMILING, lambda: "happy" in words, stamp_ns=0)


def test_a_driver_that_repeats_one_frame_is_a_dead_camera(graph):
    graph.fer(camera_timeout=0.7)
    words, camera = graph.words(), FakeCamera(graph).connected()
    camera.show(SMILING, lambda: "happy" in words)
    camera.show(SMILING, lambda: words[-1] == "no_camera", stamp_ns=time.time_ns())
    assert int(graph.status(bool)["frames_stale"]) > 0


def test_a_paused_simulation_is_no_dead_camera(graph):
    graph.fer(use_sim_time=True, camera_timeout=0.3)
    words, camera = graph.words(), FakeCamera(graph).connected()
    clock = graph.node.create_publisher(Clock, "/clock", 10)

    def tick(stamp_ns):
        clock.publish(Clock(clock=camera.message(EMPTY, stamp_ns).header.stamp))
        graph.wait(0.03)

    for stamp_ns in range(SECOND, 2 * SECOND, SECOND // 10):
        tick(stamp_ns)
        camera.send(SMILING, stamp_ns)
    graph.wait(1)
    assert words[-3:] == ["happy"] * 3
    tick(4 * SECOND)
    graph.until(lambda: words[-1] == "no_camera")


@pytest.mark.parametrize("burst", [1, 5])
def test_a_slow_or_bursty_camera_is_one_visit_after_at_most_one_false_start(graph, burst):
    graph.fer(camera_timeout=0.7)
    words, camera = graph.words(), FakeCamera(graph).connected()
    for _ in range(4):
        for _ in range(burst):
            camera.send(SMILING)
            graph.wait(0.01)
        graph.wait(1.1)
    assert in_turn(words)[1:].count("no_camera") <= 1
    assert set(words[-8:]) == {"happy"}


def test_the_nodes_own_slowness_is_no_dead_camera(graph, monkeypatch):
    graph.fer(camera_timeout=0.7)
    words, camera = graph.words(), FakeCamera(graph).connected()
    camera.show(SMILING, lambda: "happy" in words)
    process, before = Recognizer.process, len(words)
    monkeypatch.setattr(Recognizer, "process", lambda *given: time.sleep(1) or process(*given))
    camera.send(SMILING)
    graph.wait(0.25)
    monkeypatch.undo()
    camera.send(SMILING)
    time.sleep(1)  # and a second in which it gets no processor at all
    graph.wait(0.05)
    assert set(words[before:]) == {"happy"}
    graph.until(lambda: words[-1] == "no_camera")


def test_a_fault_of_our_own_is_logged_with_its_traceback(graph, monkeypatch, capfd):
    graph.fer()
    camera = FakeCamera(graph).connected()
    monkeypatch.setattr(Recognizer, "process", lambda *_: 1 / 0)
    report = graph.status(
        lambda report: report["frames_refused"] != "0", lambda: camera.send(EMPTY)
    )
    log = capfd.readouterr().err
    assert "a fault in fer_ros" in report["last_refusal"]
    assert ("Traceback" in log, "ZeroDivisionError" in log, "Frame refused" in log) == (
        True,
        True,
        False,
    )


def test_a_max_rate_slower_than_visit_seconds_is_one_visit(graph):
    graph.fer(max_rate=0.5, visit_seconds=0.5, camera_timeout=0.7)
    words, camera = graph.words(), FakeCamera(graph).connected()
    camera.show(SMILING, lambda: "happy" in words)
    end, before = time.monotonic() + 2.5, len(words)
    camera.show(SMILING, lambda: time.monotonic() > end)
    assert set(words[before:]) == {"happy"}


def test_camera_info_follows_a_remapping_that_names_the_node(graph):
    graph.fer("--ros-args", "-r", "fer:camera_info:=elsewhere/info")
    publish_calibration(graph, "elsewhere/info", width=99)
    camera = FakeCamera(graph).connected()
    report = graph.status(
        lambda report: "is for 99x480" in report["message"], lambda: camera.send(EMPTY)
    )
    assert "elsewhere/info" in report["message"]
