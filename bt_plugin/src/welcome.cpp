// Runs a tree with a plain factory: ros2 run fer_bt_plugin welcome TREE.xml
#include <chrono>
#include <filesystem>
#include <iostream>

#include "behaviortree_cpp/bt_factory.h"
#include "behaviortree_cpp/utils/shared_library.h"
#include "rclcpp/utilities.hpp"

namespace
{

BT::NodeStatus say(BT::TreeNode & node)
{
  std::cout << node.getInput<std::string>("text").value() << std::endl;
  return BT::NodeStatus::SUCCESS;
}

BT::NodeStatus run(const std::string & file)
{
  BT::BehaviorTreeFactory factory;
  factory.registerFromPlugin(BT::SharedLibrary::getOSName("fer_bt_plugin"));
  factory.registerSimpleAction("Say", say, {BT::InputPort<std::string>("text")});
  BT::Tree tree = factory.createTreeFromFile(std::filesystem::absolute(file));
  BT::NodeStatus status = tree.tickOnce();
  while (status == BT::NodeStatus::RUNNING && rclcpp::ok()) {
    tree.sleep(std::chrono::milliseconds(100));
    status = tree.tickOnce();
  }
  return status;
}

}  // namespace

int main(int argc, char ** argv)
{
  const auto arguments = rclcpp::init_and_remove_ros_arguments(argc, argv);
  BT::NodeStatus status = BT::NodeStatus::FAILURE;
  try {
    if (arguments.size() != 2) {
      throw std::invalid_argument("Usage: welcome TREE.xml");
    }
    status = run(arguments[1]);
  } catch (const std::exception & error) {
    std::cerr << error.what() << std::endl;
  }
  rclcpp::shutdown();
  return status == BT::NodeStatus::SUCCESS ? 0 : 1;
}
