"""What to do about a camera that sends its images as video, which the node does not decode."""

from __future__ import annotations

from rclpy.node import Node

from fer_ros.frames.calibration import sibling_camera_info
from fer_ros.frames.compressed import republish_command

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
                return (
                    f"{topic} is video of the {transport} transport ({kind}), which the node does "
                    f"not decode. Install ros-$ROS_DISTRO-{package}, run "
                    f"`{republish_command(transport, topic)}`, and start the node with "
                    f"image:=/decoded camera_info:={sibling_camera_info(topic)}"
                )
    return ""
