"""The demo scene, the expression node and the behaviour node. Arguments as for fer.launch.py."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    fer = PythonLaunchDescriptionSource(str(Path(__file__).with_name("fer.launch.py")))
    return LaunchDescription(
        [
            DeclareLaunchArgument("source", default_value="demo", description="What to play."),
            IncludeLaunchDescription(fer),
            Node(
                package="fer_ros",
                executable="fer_behaviour",
                namespace=LaunchConfiguration("namespace"),
                output="screen",
            ),
        ]
    )
