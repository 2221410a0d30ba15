<?xml version="1.0"?>
<package format="3">
  <name>fer_bt_plugin</name>
  <version>0.3.0</version>
  <description>BehaviorTree.CPP nodes that ask fer_ros about faces and their expressions</description>
  <maintainer email="maintainers@users.noreply.ferros.example">fer_ros maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <depend>behaviortree_cpp</depend>
  <depend>rclcpp</depend>
  <depend>std_msgs</depend>
  <depend>vision_msgs</depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
