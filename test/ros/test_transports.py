"""Cameras that send zstd or video, and models that need their colours."""

import array
import gzip
import struct
import time

import cv2
import numpy as np
import pytest
from graph import FakeCamera
from networks import COLD, WARM, write_model
from rclpy.parameter import Parameter
from scenes import SMILING, small_film
from video_bags import encode


def sender(graph, told, payload):
    camera = FakeCamera(graph, "image/compressed", compressed=True).connected()

    def send():
        message = camera.message(SMILING[:8, :8], time.time_ns())
        message.format, message.data = told, payload
        camera.publisher.publish(message)
        graph.wait(0.03)

    return send


def test_the_zstd_transport_is_read_live(graph):
    graph.fer()
    words, fields = graph.words(), struct.pack("<IIBII", 480, 640, 0, 1920, 4) + b"bgr8"
    graph.until(
        lambda: "happy" in words, sender(graph, "zstd", fields + gzip.compress(SMILING.tobytes()))
    )


@pytest.mark.parametrize(("encoder", "codec"), [("libx264", "H.264"), ("libx265", "HEVC")])
def test_live_video_is_refused_with_its_codec_and_the_way_out(graph, encoder, codec):
    graph.fer()
    send = sender(graph, "", encode(small_film(3), encoder)[1][1])
    report = graph.status(lambda report: "republish" in str(report), send)
    assert f"it is {codec} video" in str(report)


def raw_in(encoding, bgr):
    if encoding == "yuyv":
        y, v, u = cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb))
        return np.dstack([y, np.dstack([u, v])[:, ::2].reshape(y.shape)])
    mosaic = bgr[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = bgr[::2, ::2, 2], bgr[1::2, 1::2, 0]
    return mosaic


@pytest.mark.parametrize("encoding", ["bgr8", "jpeg", "yuyv", "bayer_rggb8"])
def test_a_model_that_is_set_on_a_running_node_gets_colour(graph, tmp_path, encoding):
    node, words = graph.fer(), graph.words()
    topic = "image/compressed" if encoding == "jpeg" else "image"
    camera = FakeCamera(graph, topic, compressed=encoding == "jpeg").connected()

    def send(bgr):
        message = camera.message(bgr)
        if encoding in ("yuyv", "bayer_rggb8"):
            pixels = raw_in(encoding, bgr)
            message.encoding, message.step = encoding, pixels[0].size
            message.data = array.array("B", pixels.tobytes())
        camera.publisher.publish(message)
        graph.wait(0.03)

    graph.until(lambda: "happy" in words, lambda: send(WARM))
    model = Parameter("model", value=str(write_model(tmp_path / "n.fer")))
    assert node.set_parameters([model])[0].successful
    graph.until(lambda: words[-1] == "warm", lambda: send(WARM))
    graph.until(lambda: words[-1] == "cold", lambda: send(COLD))
