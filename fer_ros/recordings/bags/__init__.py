"""ROS 1 and ROS 2 bags, read and written with no ROS installed."""

import importlib.util

from fer_ros.installing import pip_command

# They have no apt package, so a robot that was set up by rosdep lacks them.
if not all(map(importlib.util.find_spec, ("rosbags", "mcap"))):
    raise ValueError(f"bags need two more packages: {pip_command('rosbags>=0.11', 'mcap')}")
