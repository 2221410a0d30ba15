"""ROS 1 and ROS 2 bags, read and written with no ROS installed."""

import importlib.util

# They have no apt package, so a robot that was set up by rosdep lacks them.
if not all(map(importlib.util.find_spec, ("rosbags", "mcap"))):
    import numpy

    raise ValueError(
        "bags need two more packages: "
        f"python3 -m pip install rosbags mcap numpy=={numpy.__version__}"
    )
