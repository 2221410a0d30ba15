#include "listener.hpp"

#include <chrono>
#include <map>
#include <optional>

#include "std_msgs/msg/string.hpp"
#include "vision_msgs/msg/detection2_d_array.hpp"

namespace fer_bt_plugin
{
namespace
{

constexpr std::size_t kDepth = 50;

// A port as the XML has it. Groot saves one that was not filled in as an empty string.
std::string written(const BT::NodeConfig & config, const std::string & port)
{
  const auto found = config.input_ports.find(port);
  return found == config.input_ports.end() ? "" : found->second;
}

// As the blackboard's `node` would resolve it, where that is an rclcpp::Node.
std::string resolve(const BT::NodeConfig & config, const std::string & topic)
{
  // A subtree has a blackboard of its own, and "@" reaches the root's.
  for (const char * key : {"node", "@node"}) {
    const auto entry = config.blackboard->getAnyLocked(key);
    if (entry && entry.get()->isType<rclcpp::Node::SharedPtr>()) {
      const auto node = entry.get()->cast<rclcpp::Node::SharedPtr>();
      return node->get_node_topics_interface()->resolve_topic_name(topic);
    }
  }
  return topic;
}

}  // namespace

double now()
{
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Listener::Listener(const BT::TreeNode & owner, const BT::NodeConfig & config)
: owner_(owner),
  pointed_(!written(config, "face_id").empty()),
  received_(std::make_shared<Received>(seconds("max_age_seconds")))
{
  check_literal_ports(config);
  subscribe(config);
}

BT::PortsList Listener::ports(BT::PortsList own)
{
  own.insert(
  {
    BT::InputPort<std::string>("face_id", "Ask about this face instead of the addressee"),
    BT::InputPort<double>("hold_seconds", "0", "How long it must have lasted without a break"),
    BT::InputPort<double>("max_age_seconds", "1", "A longer silence is FAILURE"),
    BT::InputPort<std::string>("topic", "fer/expression", "The node's expression topic"),
  });
  return own;
}

BT::NodeStatus Listener::ask(const std::function<Answer(const History &)> & question) const
{
  std::optional<std::string> face_id;
  if (pointed_) {
    face_id = owner_.getInput<std::string>("face_id").value_or("");
    if (face_id->empty()) {
      return BT::NodeStatus::FAILURE;
    }
  }
  const std::lock_guard<std::mutex> lock(received_->mutex);
  const Answer answer = question(received_->histories.of(face_id));
  if (answer == Answer::kRunning) {
    return BT::NodeStatus::RUNNING;
  }
  return answer == Answer::kSuccess ? BT::NodeStatus::SUCCESS : BT::NodeStatus::FAILURE;
}

template<typename T>
T Listener::input(const std::string & port) const
{
  const auto value = owner_.getInput<T>(port);
  if (!value) {
    throw BT::RuntimeError(owner_.name(), ": cannot read ", port, ": ", value.error());
  }
  return value.value();
}

double Listener::seconds(const std::string & port) const
{
  // Later versions of getInput pass a literal through their own lax conversion first.
  std::string text = written(owner_.config(), port);
  if (text.empty() || BT::TreeNode::isBlackboardPointer(text)) {
    text = input<std::string>(port);
  }
  try {
    return parse_seconds(port, text);
  } catch (const std::invalid_argument & error) {
    throw BT::RuntimeError(owner_.name(), ": ", error.what());
  }
}

bool Listener::flag(const std::string & port) const
{
  return input<bool>(port);
}

Labels Listener::labels() const
{
  try {
    return parse_labels(input<std::string>("labels"), flag("custom_labels"));
  } catch (const std::invalid_argument & error) {
    throw BT::RuntimeError(owner_.name(), ": ", error.what());
  }
}

// A slip in the XML shows when the tree is loaded, not when its branch is first reached.
void Listener::check_literal_ports(const BT::NodeConfig & config) const
{
  const auto is_literal = [&](const std::string & port) {
      return config.manifest->ports.count(port) > 0 &&
             !BT::TreeNode::isBlackboardPointer(written(config, port));
    };
  for (const char * port : {"hold_seconds", "timeout_seconds"}) {
    if (is_literal(port)) {
      seconds(port);
    }
  }
  if (is_literal("labels") && is_literal("custom_labels")) {
    labels();
  }
}

void Listener::subscribe(const BT::NodeConfig & config)
{
  using std_msgs::msg::String;
  using vision_msgs::msg::Detection2DArray;

  const auto topic = input<std::string>("topic");
  receiver_ = Receiver::shared();
  const auto hear_word = [received = received_](const String & message) {
      const std::lock_guard<std::mutex> lock(received->mutex);
      received->histories.hear_word(now(), message.data);
    };
  subscriptions_.push_back(
    receiver_->node().create_subscription<String>(resolve(config, topic), kDepth, hear_word));
  if (!pointed_) {
    return;
  }
  const auto hear_faces = [received = received_](const Detection2DArray & message) {
      std::map<std::string, std::string> labels;
      for (const auto & face : message.detections) {
        if (!face.results.empty()) {
          labels[face.id] = face.results.front().hypothesis.class_id;
        }
      }
      const std::lock_guard<std::mutex> lock(received->mutex);
      received->histories.hear_faces(now(), labels);
    };
  const std::string faces_topic = topic.substr(0, topic.rfind('/') + 1) + "faces";
  subscriptions_.push_back(
    receiver_->node().create_subscription<Detection2DArray>(
      resolve(config, faces_topic), kDepth, hear_faces));
}

}  // namespace fer_bt_plugin
