"""What the launch files start. They are guests in a robot's own launch.

No argument of theirs leaks out, and a failure of theirs ends nobody else's processes.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, OpaqueFunction
from launch.events.process import ShutdownProcess
from launch.logging import get_logger
from launch_ros.actions import LifecycleNode, Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.utilities import prefix_namespace

from fer_ros.ros.launch_arguments import (
    ARGUMENTS,
    parameters_in,
    profile_environment,
    switch,
    view_frame,
)
from fer_ros.settings_file import sections
from launch import LaunchContext, LaunchDescription


def describe(with_behaviour: bool = False, **defaults: str) -> LaunchDescription:
    """The expression node and, with `source`, a camera for it."""
    declared = [
        DeclareLaunchArgument(name, default_value=defaults.get(name, ""), description=description)
        for name, description in ARGUMENTS.items()
    ]
    start = OpaqueFunction(function=_nodes_or_none, args=[with_behaviour])
    return LaunchDescription([GroupAction([*declared, start], scoped=True)])


def _nodes_or_none(context: LaunchContext, with_behaviour: bool) -> list[Node]:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    try:
        nodes = _nodes(given, with_behaviour)
        if switch("rviz", given["rviz"] or "false"):
            nodes += _rviz(given, context.launch_configurations.get("ros_namespace"))
        return nodes
    # Launch answers an exception by shutting everything down.
    except ValueError as error:
        get_logger("fer_ros").error(f"not started: {error}")
        return []


def _config() -> Path:
    return Path(get_package_share_directory("fer_ros"), "config")


def _rviz(given: dict[str, str], pushed_namespace: str | None) -> list[Node]:
    """RViz2, in the node's namespace. Closing its window ends nothing else."""
    try:
        get_package_share_directory("rviz2")
    except PackageNotFoundError:
        get_logger("fer_ros").error("rviz needs rviz2: sudo apt install ros-$ROS_DISTRO-rviz2")
        return []
    namespace = prefix_namespace(pushed_namespace, given["namespace"] or None) or ""
    return [
        Node(
            package="rviz2",
            executable="rviz2",
            namespace=given["namespace"],
            arguments=["-d", str(_config() / "fer.rviz"), "-f", view_frame(namespace)],
            parameters=[{"use_sim_time": switch("use_sim_time", given["use_sim_time"] or "false")}],
        )
    ]


def _typed(values: dict[str, Any]) -> dict[str, Any]:
    """Or launch would read the text `0` as a number."""
    return {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in values.items()
    }


def _nodes(given: dict[str, str], with_behaviour: bool) -> list[Node]:
    files = [_config() / "fer.yaml"]
    if given["params_file"]:
        files.append(Path(given["params_file"]).expanduser())
        sections(files[-1])  # launch itself would go on without a file that it cannot find
    nodes: list[Node] = []

    def end_ours(event: Any, context: LaunchContext) -> list[EmitEvent]:
        ours = ShutdownProcess(process_matcher=lambda action: action in nodes)
        return [EmitEvent(event=ours)] if event.returncode and not context.is_shutdown else []

    shared = {
        "package": "fer_ros",
        "namespace": given["namespace"],
        "remappings": [(name, given[name]) for name in ("image", "camera_info") if given[name]],
        "output": "screen",
        "on_exit": end_ours,
    }
    parameters: list[Any] = [*files]
    if values := parameters_in(given):
        parameters.append(_typed(values))
    nodes.append(LifecycleNode(executable="fer_node", name="fer", parameters=parameters, **shared))
    if given["source"]:
        played: dict[str, Any] = {n: given[n] for n in ("source", "source_topic") if given[n]}
        played["loop"] = switch("loop", given["loop"] or str(given["source"] == "demo"))
        environment = profile_environment(_config() / "large_images.xml")
        nodes.append(
            Node(
                executable="fer_source",
                parameters=[_typed(played)],
                additional_env=environment,
                **shared,
            )
        )
    if with_behaviour:
        nodes.append(Node(executable="fer_behaviour", **shared))
    return nodes
