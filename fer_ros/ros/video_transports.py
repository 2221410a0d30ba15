"""What to do about a camera that sends its images as video, which the node does not decode."""

from __future__ import annotations

import os

from rclpy.node import Node

# Each message type's image_transport name, and the package that decodes it.
TRANSPORTS = {
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": ("ffmpeg", "ffmpeg-image-transport"),
    "foxglove_msgs/msg/CompressedVideo": ("foxglove", "foxglove-compressed-video-transport"),
    "theora_image_transport/msg/Packet": ("theora", "theora-image-transport"),
}


def video_advice(node: Node) -> str:
    """How to decode the video on or below the node's `image` topic; empty if there is none."""
    image = node.resolve_topic_name("image")
    for kind, (transport, package) in TRANSPORTS.items():
        for topic in image, f"{image}/{transport}":
            if any(found.topic_type == kind for found in node.get_publishers_info_by_topic(topic)):
                decoded = f"{topic}_decoded" if topic == image else image
                advice = (
                    f"{topic} is video of the {transport} transport ({kind}), which the node does "
                    f"not decode. Install ros-$ROS_DISTRO-{package} and run "
                    f"`{_republish(transport, topic, decoded)}`"
                )
                return advice if decoded == image else f"{advice}, then use image:={decoded}"
    return ""


def _republish(transport: str, source: str, decoded: str) -> str:
    choice = f"--ros-args -p in_transport:={transport} -p out_transport:=raw"
    if os.environ.get("ROS_DISTRO") == "humble":
        choice = f"{transport} raw --ros-args"
    remappings = f"-r in/{transport}:={source} -r out:={decoded}"
    return f"ros2 run image_transport republish {choice} {remappings}"
