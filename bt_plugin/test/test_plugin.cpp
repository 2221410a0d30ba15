// Loads the built plugin into a factory, as Nav2 does, and publishes real messages to it.
// Arguments: the library, and the folder of trees.
#include <chrono>
#include <fstream>
#include <iostream>
#include <random>
#include <set>
#include <thread>

#include "behaviortree_cpp/bt_factory.h"
#include "behaviortree_cpp/xml_parsing.h"
#include "rclcpp/node.hpp"
#include "std_msgs/msg/string.hpp"
#include "vision_msgs/msg/detection2_d_array.hpp"

namespace
{

using BT::NodeStatus;
using namespace std::chrono_literals;

void check(bool holds, const std::string & what)
{
  if (!holds) {
    throw std::logic_error("Not so: " + what);
  }
}

class Rig
{
public:
  explicit Rig(const std::string & library)
  {
    factory.registerFromPlugin(library);
    blackboard->set("node", node_);
  }

  BT::Tree tree(const std::string & leaf)
  {
    return factory.createTreeFromText(
      "<root BTCPP_format='4'><BehaviorTree ID='T'>" + leaf + "</BehaviorTree></root>", blackboard);
  }

  // The addressee says `word`, and beside them stands face "b", who is sad.
  void say(const std::string & word)
  {
    std_msgs::msg::String message;
    message.data = word;
    words_->publish(message);
    vision_msgs::msg::Detection2DArray faces;
    auto & face = faces.detections.emplace_back();
    face.id = "b";
    face.results.emplace_back().hypothesis.class_id = "sad";
    faces_->publish(faces);
  }

  bool comes_to(NodeStatus status, BT::Tree & tree, const std::string & word)
  {
    for (int attempt = 0; attempt < 1000; ++attempt) {
      say(word);
      std::this_thread::sleep_for(20ms);
      if (tree.tickOnce() == status) {
        return true;
      }
    }
    return false;
  }

  BT::BehaviorTreeFactory factory;
  BT::Blackboard::Ptr blackboard = BT::Blackboard::create();

private:
  rclcpp::Node::SharedPtr node_ =
    std::make_shared<rclcpp::Node>("tester", "test_" + std::to_string(std::random_device{}()));
  rclcpp::Publisher<std_msgs::msg::String>::SharedPtr words_ =
    node_->create_publisher<std_msgs::msg::String>("fer/expression", 10);
  rclcpp::Publisher<vision_msgs::msg::Detection2DArray>::SharedPtr faces_ =
    node_->create_publisher<vision_msgs::msg::Detection2DArray>("fer/faces", 10);
};

void test_a_word_that_waited_for_a_tick_is_stale(Rig & rig)
{
  auto tree = rig.tree("<IsExpression labels=' sad, happy;' max_age_seconds='0.3'/>");
  check(rig.comes_to(NodeStatus::SUCCESS, tree, "happy"), "a fresh word is heard");
  rig.say("happy");
  std::this_thread::sleep_for(3s);
  check(tree.tickOnce() == NodeStatus::FAILURE, "an old word is stale");
}

void test_ports_follow_the_blackboard(Rig & rig)
{
  auto tree = rig.tree("<IsExpression labels='{labels}' face_id='{who}' hold_seconds='{hold}'/>");
  rig.blackboard->set<std::string>("labels", "sad");
  rig.blackboard->set("hold", 0.1);
  check(tree.tickOnce() == NodeStatus::FAILURE, "no id is no face");
  rig.blackboard->set<std::string>("who", "b");
  check(rig.comes_to(NodeStatus::SUCCESS, tree, "happy"), "face b is sad");
  rig.blackboard->set<std::string>("labels", "happy");
  check(tree.tickOnce() == NodeStatus::FAILURE, "face b is not the happy addressee");
}

void test_a_slip_is_refused_on_loading(Rig & rig)
{
  const std::map<std::string, std::string> slips = {
    {"<IsExpression labels='surprise'/>", "never says 'surprise'"},
    {"<IsExpression/>", "labels"},
    {"<IsFacePresent hold_seconds='0,5'/>", "not '0,5'"},
    {"<WaitForExpression labels='sad' timeout_seconds='500ms'/>", "not '500ms'"}};
  for (const auto & [leaf, complaint] : slips) {
    std::string message;
    try {
      rig.tree(leaf);
    } catch (const std::exception & error) {
      message = error.what();
    }
    check(message.find(complaint) != std::string::npos, leaf + " is refused: " + message);
  }
  rig.tree("<IsExpression labels='wink' custom_labels='true'/>");
}

// The factory lists nodes and ports in no fixed order.
std::multiset<std::string> lines_of(std::istream && text)
{
  std::multiset<std::string> lines;
  for (std::string line; std::getline(text >> std::ws, line); ) {
    lines.insert(line);
  }
  return lines;
}

void test_the_groot_model_is_the_factorys(Rig & rig, const std::string & trees)
{
  const std::string model = BT::writeTreeNodesModelXML(rig.factory);
  check(
    lines_of(std::istringstream(model)) == lines_of(std::ifstream(trees + "/groot_model.xml")),
    "groot_model.xml is\n" + model);
}

void test_the_example_answers_a_smile(Rig & rig, const std::string & trees)
{
  std::string said;
  const auto say = [&](BT::TreeNode & node) {
      said += node.getInput<std::string>("text").value();
      return NodeStatus::SUCCESS;
    };
  rig.factory.registerSimpleAction("Say", say, {BT::InputPort<std::string>("text")});
  auto tree = rig.factory.createTreeFromFile(trees + "/welcome.xml", rig.blackboard);
  check(rig.comes_to(NodeStatus::SUCCESS, tree, "happy"), "the example succeeds");
  check(said.find("Hello!Glad") != std::string::npos, "the example greets and answers");
}

}  // namespace

int main(int argc, char ** argv)
{
  const auto arguments = rclcpp::init_and_remove_ros_arguments(argc, argv);
  {
    Rig rig(arguments.at(1));
    test_a_word_that_waited_for_a_tick_is_stale(rig);
    test_ports_follow_the_blackboard(rig);
    test_a_slip_is_refused_on_loading(rig);
    test_the_groot_model_is_the_factorys(rig, arguments.at(2));
    test_the_example_answers_a_smile(rig, arguments.at(2));
  }
  rclcpp::shutdown();
}
