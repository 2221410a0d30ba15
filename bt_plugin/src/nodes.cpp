// The tree nodes, and the entry point by which a factory loads them.
#include <string>

#include "behaviortree_cpp/bt_factory.h"
#include "listener.hpp"

namespace fer_bt_plugin
{

class IsFacePresent : public BT::ConditionNode
{
public:
  IsFacePresent(const std::string & name, const BT::NodeConfig & config)
  : BT::ConditionNode(name, config), listener_(*this, config) {}

  static BT::PortsList providedPorts()
  {
    return Listener::ports(
      {BT::InputPort<bool>("accept_unknown", true, "Count a face that has no label")});
  }

  BT::NodeStatus tick() override
  {
    return listener_.ask(
      [this](const History & history) {
        return is_face_present(
          history, now(), listener_.seconds("hold_seconds"), listener_.flag("accept_unknown"));
      });
  }

private:
  Listener listener_;
};

class IsExpression : public BT::ConditionNode
{
public:
  IsExpression(const std::string & name, const BT::NodeConfig & config)
  : BT::ConditionNode(name, config), listener_(*this, config) {}

  static BT::PortsList providedPorts()
  {
    return Listener::ports(
    {
      BT::InputPort<std::string>("labels", "One word or several, such as happy;surprised"),
      BT::InputPort<bool>("custom_labels", false, "Allow the labels of a model of your own"),
    });
  }

  BT::NodeStatus tick() override
  {
    return listener_.ask(
      [this](const History & history) {
        return is_expression(history, now(), listener_.seconds("hold_seconds"), listener_.labels());
      });
  }

private:
  Listener listener_;
};

class WaitForExpression : public BT::StatefulActionNode
{
public:
  WaitForExpression(const std::string & name, const BT::NodeConfig & config)
  : BT::StatefulActionNode(name, config), listener_(*this, config) {}

  static BT::PortsList providedPorts()
  {
    BT::PortsList ports = IsExpression::providedPorts();
    ports.insert(BT::InputPort<double>("timeout_seconds", "10", "FAILURE after this long"));
    return ports;
  }

  BT::NodeStatus onStart() override
  {
    started_ = now();
    return onRunning();
  }

  BT::NodeStatus onRunning() override
  {
    return listener_.ask(
      [this](const History & history) {
        return wait_for_expression(
          history, now(), listener_.seconds("hold_seconds"), listener_.labels(), now() - started_,
          listener_.seconds("timeout_seconds"));
      });
  }

  void onHalted() override {}

private:
  Listener listener_;
  double started_ = 0.0;
};

}  // namespace fer_bt_plugin

BT_REGISTER_NODES(factory)
{
  factory.registerNodeType<fer_bt_plugin::IsFacePresent>("IsFacePresent");
  factory.registerNodeType<fer_bt_plugin::IsExpression>("IsExpression");
  factory.registerNodeType<fer_bt_plugin::WaitForExpression>("WaitForExpression");
}
