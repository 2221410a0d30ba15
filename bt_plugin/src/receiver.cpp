#include "receiver.hpp"

#include <chrono>
#include <mutex>
#include <random>
#include <string>

#include "rclcpp/contexts/default_context.hpp"

namespace fer_bt_plugin
{

std::shared_ptr<Receiver> Receiver::shared()
{
  static std::mutex mutex;
  static std::weak_ptr<Receiver> current;
  const std::lock_guard<std::mutex> lock(mutex);
  auto receiver = current.lock();
  if (!receiver || !receiver->context_->is_valid()) {
    receiver = std::make_shared<Receiver>();
    current = receiver;
  }
  return receiver;
}

Receiver::Receiver()
: context_(rclcpp::contexts::get_global_default_context())
{
  // A program with a plain factory need not have started ROS.
  if (!context_->is_valid()) {
    context_ = std::make_shared<rclcpp::Context>();
    context_->init(0, nullptr);
  }
  // The process's namespace and remappings apply, as they do to Nav2's own nodes. Its name does not.
  const std::string name = "_fer_bt_" + std::to_string(std::random_device{}());
  node_ = std::make_shared<rclcpp::Node>(
    name, rclcpp::NodeOptions()
    .context(context_)
    .arguments({"--ros-args", "-r", "__node:=" + name})
    .parameter_overrides({{"use_sim_time", false}})
    .start_parameter_services(false)
    .start_parameter_event_publisher(false)
    .enable_rosout(false));
  rclcpp::ExecutorOptions options;
  options.context = context_;
  executor_ = std::make_unique<rclcpp::executors::SingleThreadedExecutor>(options);
  executor_->add_node(node_);
  thread_ = std::thread(&Receiver::spin, this);
}

Receiver::~Receiver()
{
  stopping_ = true;
  thread_.join();
}

void Receiver::spin()
{
  try {
    while (!stopping_ && context_->is_valid()) {
      executor_->spin_once(std::chrono::milliseconds(100));
    }
  } catch (const std::exception & error) {
    // The data goes stale from here on, so the tree's nodes fail and the process lives.
    if (context_->is_valid()) {
      RCLCPP_ERROR(node_->get_logger(), "Stopped receiving faces: %s", error.what());
    }
  }
}

}  // namespace fer_bt_plugin
