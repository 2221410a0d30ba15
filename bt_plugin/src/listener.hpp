#ifndef LISTENER_HPP_
#define LISTENER_HPP_

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "behaviortree_cpp/tree_node.h"
#include "fer_bt_plugin/decisions.hpp"
#include "receiver.hpp"

namespace fer_bt_plugin
{

// The steady clock, in seconds.
double now();

// What the three tree nodes share: their common ports, and the subscriptions that those ask for.
class Listener
{
public:
  // Subscribes at once, so that a hold time may begin before the first tick.
  Listener(const BT::TreeNode & owner, const BT::NodeConfig & config);

  // The common ports, and `own`.
  static BT::PortsList ports(BT::PortsList own);

  // Asks about the face that the ports name. FAILURE if the blackboard has no id for it.
  BT::NodeStatus ask(const std::function<Answer(const History &)> & question) const;

  // A port's value. These throw BT::RuntimeError, which names the tree node and the port.
  double seconds(const std::string & port) const;
  bool flag(const std::string & port) const;
  Labels labels() const;

private:
  // Shared with the callbacks, which may outlast the tree node by a moment.
  struct Received
  {
    explicit Received(double max_age_seconds)
    : histories(max_age_seconds) {}

    std::mutex mutex;
    Histories histories;
  };

  template<typename T>
  T input(const std::string & port) const;
  void check_literal_ports(const BT::NodeConfig & config) const;
  void subscribe(const BT::NodeConfig & config);

  const BT::TreeNode & owner_;
  bool pointed_;  // at one face, rather than the addressee
  std::shared_ptr<Received> received_;
  std::shared_ptr<Receiver> receiver_;
  std::vector<rclcpp::SubscriptionBase::SharedPtr> subscriptions_;
};

}  // namespace fer_bt_plugin

#endif  // LISTENER_HPP_
