"""Start the expression node and, with `source`, a camera for it."""

import os
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import LifecycleNode, Node
from launch_ros.parameter_descriptions import ParameterValue

from fer_ros.settings_file import sections
from launch import LaunchContext, LaunchDescription

ARGUMENTS = {
    "image": "The camera's Image or CompressedImage topic; by default `image`.",
    "camera_info": "Its CameraInfo topic; by default the image topic's sibling.",
    "namespace": "One for each camera.",
    "params_file": "Parameters that replace those of config/fer.yaml.",
    "method": "cnn, pattern_svm or shape_texture.",
    "model": "A file from `fer train` or `fer teach`.",
    "use_sim_time": "true to follow /clock.",
    "ros4hri": "true to publish REP-155's face topics too.",
    "source": "Also publish images: a webcam's number, a video, a bag or `demo`.",
    "source_topic": "The bag's image topic, if it has several.",
    "loop": "true to repeat the source; by default only `demo` repeats.",
}
SWITCHES = ("use_sim_time", "ros4hri", "loop")
OWN_DDS_SET_UP = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def typed(given: dict[str, str], *names: str) -> dict[str, Any]:
    """Launch would read `0` as a number. An argument left empty leaves the files' value alone."""
    values: dict[str, Any] = {}
    for name in filter(given.get, names):
        text = given[name]
        kind = bool if name in SWITCHES else str
        if kind is bool and text.lower() not in ("true", "false", "1", "0"):
            raise ValueError(f"{name} must be true or false, not {text!r}")
        value = text.lower() in ("true", "1") if kind is bool else text
        values[name] = ParameterValue(value, value_type=kind)
    return values


def end_on_failure(event: Any, context: LaunchContext) -> list[Shutdown]:
    return [Shutdown(reason=f"{event.process_name} failed")] if event.returncode else []


def nodes(context: LaunchContext) -> list[Node]:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    config = Path(get_package_share_directory("fer_ros"), "config")
    files = [config / "fer.yaml"]
    if given["params_file"]:
        files.append(Path(given["params_file"]).expanduser())
        sections(files[-1])  # launch itself would go on without a file that it cannot find
    shared = {
        "package": "fer_ros",
        "namespace": given["namespace"],
        "remappings": [(name, given[name]) for name in ("image", "camera_info") if given[name]],
        "output": "screen",
        "on_exit": end_on_failure,
    }
    parameters = [*files, typed(given, "method", "model", "use_sim_time", "ros4hri")]
    fer = LifecycleNode(
        executable="fer_node", name="fer", parameters=[*filter(None, parameters)], **shared
    )
    if not given["source"]:
        return [fer]
    given["loop"] = given["loop"] or str(given["source"] == "demo")
    confined = os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    keep_dds = confined or any(map(os.environ.get, OWN_DDS_SET_UP))
    source = Node(
        executable="fer_source",
        parameters=[typed(given, "source", "source_topic", "loop")],
        additional_env={} if keep_dds else {OWN_DDS_SET_UP[0]: str(config / "large_images.xml")},
        **shared,
    )
    return [fer, source]


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
