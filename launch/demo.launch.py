"""The demo scene, the expression node and the behaviour node. Arguments as for fer.launch.py."""

from fer_ros.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(with_behaviour=True, source="demo")
