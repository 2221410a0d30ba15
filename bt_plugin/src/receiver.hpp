#ifndef RECEIVER_HPP_
#define RECEIVER_HPP_

#include <atomic>
#include <memory>
#include <thread>

#include "rclcpp/executors/single_threaded_executor.hpp"
#include "rclcpp/node.hpp"

namespace fer_bt_plugin
{

// A hidden ROS node with a thread of its own, so that messages are timed as they arrive, however
// seldom the tree ticks. The middleware's stamps would not do: the sender's are on another
// machine's clock, and not every middleware stamps a message on reception.
class Receiver
{
public:
  // The one receiver of this process. It lasts as long as someone holds it.
  static std::shared_ptr<Receiver> shared();

  Receiver();
  ~Receiver();

  rclcpp::Node & node() {return *node_;}

private:
  void spin();

  rclcpp::Context::SharedPtr context_;
  rclcpp::Node::SharedPtr node_;
  std::unique_ptr<rclcpp::executors::SingleThreadedExecutor> executor_;
  std::atomic<bool> stopping_{false};
  std::thread thread_;
};

}  // namespace fer_bt_plugin

#endif  // RECEIVER_HPP_
