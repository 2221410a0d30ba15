"""Start the expression node and, with `source`, a camera for it."""

from fer_ros.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe()
