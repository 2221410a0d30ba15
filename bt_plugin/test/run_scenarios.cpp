// Runs decisions.hpp through a table of scenarios, with nothing but the standard library.
#include <cmath>
#include <fstream>
#include <iostream>

#include "fer_bt_plugin/decisions.hpp"

namespace
{

using fer_bt_plugin::Answer;
using Pairs = std::map<std::string, std::string>;

constexpr double kStepSeconds = 0.1;

// The rest of a line, as NAME=VALUE.
Pairs read_pairs(std::istream & line)
{
  Pairs pairs;
  for (std::string name, value; std::getline(line >> std::ws, name, '=') && line >> value; ) {
    pairs[name] = value;
  }
  return pairs;
}

// FROM and TO, as the time of each message.
std::vector<double> read_times(std::istream & line)
{
  double from = 0.0, to = 0.0;
  line >> from >> to;
  std::vector<double> times;
  for (int step = 0; step <= std::lround((to - from) / kStepSeconds); ++step) {
    times.push_back(from + step * kStepSeconds);
  }
  return times;
}

class Leaf
{
public:
  Leaf(const std::string & kind, const Pairs & options)
  : kind_(kind), options_(options), histories_(seconds("max_age_seconds", "1")) {}

  // Any line but a tick.
  void follow(const std::string & verb, std::istream & line)
  {
    if (verb == "word") {
      const auto times = read_times(line);
      std::string word;
      line >> word;
      for (const double time : times) {
        histories_.hear_word(time, word);
      }
    } else if (verb == "faces") {
      const auto times = read_times(line);
      const Pairs labels = read_pairs(line);
      for (const double time : times) {
        histories_.hear_faces(time, labels);
      }
    } else if (verb == "point") {
      line >> face_id_.emplace();
    } else if (verb == "halt") {
      running_ = false;
    } else {
      throw std::invalid_argument("no such line: " + verb);
    }
  }

  std::string tick(double now)
  {
    if (!running_) {
      started_ = now;
    }
    const Answer answer = ask(now);
    running_ = answer == Answer::kRunning;
    if (running_) {
      return "RUNNING";
    }
    return answer == Answer::kSuccess ? "SUCCESS" : "FAILURE";
  }

private:
  std::string option(const std::string & name, const std::string & otherwise) const
  {
    return options_.count(name) ? options_.at(name) : otherwise;
  }

  double seconds(const std::string & name, const std::string & otherwise) const
  {
    return fer_bt_plugin::parse_seconds(name, option(name, otherwise));
  }

  Answer ask(double now) const
  {
    const auto & history = histories_.of(face_id_);
    const double hold = seconds("hold_seconds", "0");
    if (kind_ == "IsFacePresent") {
      return is_face_present(history, now, hold, option("accept_unknown", "true") == "true");
    }
    const auto labels = fer_bt_plugin::parse_labels(option("labels", ""), false);
    if (kind_ == "IsExpression") {
      return is_expression(history, now, hold, labels);
    }
    const double timeout = seconds("timeout_seconds", "10");
    return wait_for_expression(history, now, hold, labels, now - started_, timeout);
  }

  std::string kind_;
  Pairs options_;
  fer_bt_plugin::Histories histories_;
  std::optional<std::string> face_id_;
  bool running_ = false;
  double started_ = 0.0;
};

}  // namespace

int main(int argc, char ** argv)
{
  std::ifstream table(argc == 2 ? argv[1] : "");
  std::optional<Leaf> leaf;
  std::string title;
  int right = 0, wrong = 0;
  for (std::string text; std::getline(table, text); ) {
    std::istringstream line(text);
    std::string verb;
    if (!(line >> verb) || verb[0] == '#') {
      continue;
    }
    if (verb == "scenario") {
      title = text;
    } else if (verb == "leaf") {
      std::string kind;
      line >> kind;
      leaf.emplace(kind, read_pairs(line));
    } else if (verb == "tick") {
      double now = 0.0;
      std::string expected;
      line >> now >> expected;
      const std::string answer = leaf.value().tick(now);
      if (answer == expected) {
        ++right;
      } else {
        ++wrong;
        std::cout << title << ": " << text << ", but it was " << answer << "\n";
      }
    } else {
      leaf.value().follow(verb, line);
    }
  }
  std::cout << right << " ticks right, " << wrong << " wrong\n";
  return right > 0 && wrong == 0 ? 0 : 1;
}
