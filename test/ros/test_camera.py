import time

import pytest
from graph import FakeCamera
from rosgraph_msgs.msg import Clock
from scenes import EMPTY, SECOND, SMILING, in_turn


@pytest.mark.parametrize("reliable", [True, False])
@pytest.mark.parametrize(
    ("topic", "compressed"), [("image", False), ("image/compressed", True), ("image", True)]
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
    assert graph.status(lambda report: report["faces"] == "1")["frames_dropped"] == "4"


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
