import gzip
import importlib.util
import struct

import cv2
import numpy as np
import pytest
from scenes import PAIR

from fer_ros import Recognizer
from fer_ros.faces.crop_box import to_grey
from fer_ros.frames.compressed import CompressedFrame
from fer_ros.frames.encodings import LAYOUTS, BadFrameError, RawFrame

GREY = cv2.cvtColor(PAIR, cv2.COLOR_BGR2GRAY)
JPEG = cv2.imencode(".jpg", PAIR)[1].tobytes()


def pixels_in(encoding):
    """Rows of samples, by the definitions in sensor_msgs/image_encodings."""
    name = encoding.removesuffix("8").removesuffix("16") if encoding[:2] != "nv" else encoding
    b, g, r = cv2.split(PAIR)
    planes, flat = {"b": b, "g": g, "r": r, "a": np.full_like(b, 255)}, np.full_like(b, 128)
    if name.startswith("bayer"):
        mosaic = np.empty_like(b)
        for (row, column), colour in zip(np.ndindex(2, 2), name[-4:], strict=True):
            mosaic[row::2, column::2] = planes[colour][row::2, column::2]
        return mosaic
    if name.startswith("nv"):
        return np.vstack([GREY, flat, flat])[: {"nv16": 960, "nv24": 1440}.get(name, 720)]
    channels = {"mono": [GREY], "8uc1": [GREY], "yuv422": [flat, GREY], "uyvy": [flat, GREY]}
    channels |= dict.fromkeys(["yuyv", "yuv422_yuy2", "8uc2"], (GREY, flat))
    order = {"8uc3": "bgr", "8uc4": "bgra"}.get(name, name)
    return np.dstack(channels.get(name) or [planes[colour] for colour in order]).reshape(480, -1)


def frame_in(encoding, padding=0, bits=16, big_endian=False):
    rows = pixels_in(encoding.lower())
    if LAYOUTS[encoding.lower()].sample_bytes == 2:
        rows = (
            (rows.astype(int) << (bits - 8)).astype(">u2" if big_endian else "<u2").view(np.uint8)
        )
    rows = np.pad(rows, [(0, 0), (0, padding)], constant_values=255)
    return RawFrame(480, 640, encoding, big_endian, rows.shape[1], rows.tobytes())


@pytest.mark.parametrize("padding", [0, 7])
@pytest.mark.parametrize("encoding", LAYOUTS)
def test_every_encoding_gives_the_same_faces(encoding, padding):
    frame = frame_in(encoding, padding)
    assert np.abs(frame.grey() - GREY.astype(int)).mean() < (3 if "bayer" in encoding else 0.1)
    assert np.abs(cv2.cvtColor(frame.bgr(), cv2.COLOR_BGR2GRAY) - GREY.astype(int)).mean() < 12
    if padding:
        assert [f.likeliest for f in Recognizer().process(frame.grey(), 0).faces] == [
            "happy",
            "neutral",
        ]


@pytest.mark.parametrize(
    "encoding", ["rgb8", "rgba16", *(name for name in LAYOUTS if "bayer" in name)]
)
def test_colours_are_not_swapped(encoding):
    assert np.abs(frame_in(encoding).bgr() - PAIR.astype(int)).mean() < 3


@pytest.mark.parametrize(
    "encoding", ["rgb8", "bgra8", "bayer_grbg8", "yuyv", "uyvy", "nv12", "nv21", "nv16", "nv24"]
)
def test_colour_is_there_for_whoever_asks(encoding):
    y, v, u = cv2.split(cv2.cvtColor(PAIR, cv2.COLOR_BGR2YCrCb).astype(float) * 0.87 + 16.5)
    pairs = np.dstack([v, u] if encoding == "nv21" else [u, v])
    halved = pairs[:, ::2].reshape(480, 640)
    planes = {
        "yuyv": [np.dstack([y, halved])],
        "uyvy": [np.dstack([halved, y])],
        "nv12": [y, halved[::2]],
        "nv21": [y, halved[::2]],
        "nv16": [y, halved],
        "nv24": [y, pairs],
    }.get(encoding)
    frame = frame_in(encoding)
    if planes:
        data = b"".join(plane.astype(np.uint8).tobytes() for plane in planes)
        frame = RawFrame(480, 640, encoding, 0, frame.step, data)
    suit = np.s_[400:450, 380:520]  # Collins's, which is orange
    assert np.abs(frame.image(colour=True) - PAIR.astype(int))[suit].mean() < 6


def zstd_frame(pack, height=480, cut=None):
    fields = struct.pack("<IIBII", height, 640, 0, 1920, 4) + b"rgb8"
    return CompressedFrame("zstd", (fields + pack(PAIR[..., ::-1].tobytes()))[:cut])


@pytest.mark.parametrize("library", ["gzip", "zlib", "zstandard"])
def test_the_zstd_transport_is_read_whichever_library_packed_it(library):
    frame = zstd_frame(pytest.importorskip(library).compress)
    np.testing.assert_array_equal(frame.image(colour=True), PAIR)
    np.testing.assert_array_equal(frame.image(), GREY)


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_sixteen_bit_images_use_the_signals_own_range(bits, big_endian):
    np.testing.assert_array_equal(frame_in("mono16", 2, bits, big_endian).grey(), GREY)


@pytest.mark.parametrize("encoding", ["mono8", "rgb8", "bgra8", "bayer_rggb8", "bayer_gbrg8"])
def test_cv_bridge_agrees(encoding):
    bridge = pytest.importorskip("cv_bridge").CvBridge()
    frame = frame_in(encoding)
    assert np.abs(bridge.imgmsg_to_cv2(frame, "mono8") - frame.grey().astype(int)).max() <= 1


def test_an_encoding_outside_the_table_goes_to_cv_bridge():
    rows = np.pad(PAIR.astype(np.float32).reshape(480, -1), [(0, 0), (0, 3)])
    frame = RawFrame(480, 640, "32FC3", 0, rows.strides[0], rows.tobytes())
    if importlib.util.find_spec("cv_bridge"):
        assert np.abs(frame.grey() - GREY.astype(int)).mean() < 2
    else:
        with pytest.raises(BadFrameError, match=r"32FC3.*cv_bridge"):
            frame.grey()


@pytest.mark.parametrize("text", ["jpeg", "png", "", "rgb8; jpeg compressed bgr8"])
def test_the_payload_decides_how_it_is_decoded(text):
    assert np.abs(CompressedFrame(text, JPEG).grey() - GREY.astype(int)).mean() < 2


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (RawFrame(8, 8, "bgr8", 0, 20, bytes(192)), "step is 20"),
        (RawFrame(8, 8, "bgr8", 0, 24, bytes(191)), "data has 191 bytes"),
        (RawFrame(0, 0, "bgr8", 0, 0, b""), "0x0"),
        (RawFrame(10**5, 10**5, "mono8", 0, 10**5, b""), "100000x100000"),
        (RawFrame(8, 8, "16UC1", 0, 16, bytes(128)), "depth image"),
        (RawFrame(8, 8, "plaid", 0, 8, bytes(64)), "plaid"),
        (CompressedFrame("jpeg", JPEG[: len(JPEG) // 2]), "cut off"),
        (CompressedFrame("jpeg", b""), "0 bytes"),
        (zstd_frame(gzip.compress, cut=9), "cut off"),
        (zstd_frame(gzip.compress, cut=9000), "the image takes 921600"),
        (zstd_frame(bytes), "damaged"),
        (zstd_frame(gzip.compress, height=10**6), "the limit is 256 MiB"),
        (CompressedFrame("", b"\0\0\0\1\x67\x64"), r"H\.264 .* image_transport republish"),
        (CompressedFrame("h264", b"\0\0\1\x40\x01"), "HEVC .* image_transport republish"),
        (CompressedFrame("16UC1; compressedDepth png", b"x"), "depth image"),
    ],
)
def test_a_bad_frame_is_refused_with_the_cause(frame, cause):
    with pytest.raises(BadFrameError, match=cause):
        frame.grey()


def test_any_image_message_gives_a_picture_or_a_named_refusal():
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(3000):
        height, width, step, length = random.integers([14, 14, 90, 1500]).tolist()
        frame = RawFrame(height, width, random.choice([*LAYOUTS]), 0, step, random.bytes(length))
        try:
            assert (frame.grey().shape, frame.bgr().shape) == ((height, width), (height, width, 3))
            assert np.array_equal(to_grey(frame.image()), frame.grey())
            outcomes.add("read")
        except BadFrameError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
