"""Results as ROS messages, for the node and for bags alike. It imports no ROS."""
