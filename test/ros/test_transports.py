"""Cameras that send neither raw images nor pictures' files."""

import gzip
import struct
import time

import pytest
from graph import FakeCamera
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
