"""Bags of H.264 and HEVC, as cameras' drivers write them."""

from fractions import Fraction

import numpy as np
import pytest

SECOND = 10**9
FOXGLOVE = "foxglove_msgs/msg/CompressedVideo"
FFMPEG = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
COMPRESSED = "sensor_msgs/msg/CompressedImage"
DEFINITIONS = {
    FOXGLOVE: "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format",
    FFMPEG: "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\n"
    "uint8 flags\nbool is_bigendian\nuint8[] data",
}


def encode(frames, encoder="libx264", options="bframes=0", pixels="yuv420p"):
    """Each packet with its own picture's stamp, in the order of sending. Every tenth is a key."""
    av = pytest.importorskip("av")
    context = av.CodecContext.create(encoder, "w")
    context.height, context.width = frames[0][1].shape[:2]
    context.pix_fmt, context.time_base, context.thread_count = pixels, Fraction(1, 10), 1
    quiet = ":log-level=0:pools=none" if encoder == "libx265" else ""
    context.options = {f"{encoder[3:]}-params": f"keyint=10:scenecut=0:qp=18:{options}{quiet}"}
    packets = []
    for index, (_, bgr) in enumerate(frames):
        picture = av.VideoFrame.from_ndarray(bgr, "bgr24")
        picture.pts = index
        packets += context.encode(picture)
    return [(frames[packet.pts][0], bytes(packet)) for packet in packets + context.encode(None)]


def write_video_bag(path, packets, kind=FOXGLOVE, topic="/camera/image_raw/foxglove", told="h264"):
    """With a camera_info. The recorder's times rise, whatever the stamps do."""
    pytest.importorskip("rosbags")
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    old = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if old else Stores.ROS2_HUMBLE)
    for name, text in DEFINITIONS.items():
        store.register(get_types_from_msg(text, name))
    types, info_kind = store.types, "sensor_msgs/msg/CameraInfo"
    serialise = store.serialize_ros1 if old else store.serialize_cdr
    times = sorted(stamp_ns for stamp_ns, _ in packets)
    with rosbag1.Writer(path) if old else rosbag2.Writer(path, version=8) as writer:
        video = writer.add_connection(topic, kind, typestore=store)
        infos = writer.add_connection("/camera/camera_info", info_kind, typestore=store)
        for index, (stamp_ns, packet) in enumerate(packets):
            stamp = types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, SECOND))
            header = types["std_msgs/msg/Header"](*([0] if old else []), stamp, "optical")
            data = np.frombuffer(packet, np.uint8)
            fields = {
                FOXGLOVE: (stamp, "optical", data, told),
                FFMPEG: (header, 240, 180, told, index, 0, False, data),
                COMPRESSED: (header, told, data),
            }
            lens = "plumb_bob", np.zeros(5), np.array([200.0, 0, 120, 0, 200, 90, 0, 0, 1])
            rest = np.zeros(9), np.zeros(12), 0, 0
            roi = types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
            info = types[info_kind](header, 180, 240, *lens, *rest, roi)
            writer.write(infos, times[index] + index, serialise(info, info_kind))
            message = serialise(types[kind](*fields[kind]), kind)
            writer.write(video, times[index] + index + 1, message)
    return path
