// What the nodes answer, given what was received and when. There is no ROS and no clock here: every
// time is an argument, in seconds. test/scenarios.txt holds this and the Python leaves to one table.
#ifndef FER_BT_PLUGIN__DECISIONS_HPP_
#define FER_BT_PLUGIN__DECISIONS_HPP_

#include <algorithm>
#include <deque>
#include <functional>
#include <iterator>
#include <locale>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace fer_bt_plugin
{

inline const std::string kUnknown = "unknown";
inline const std::string kNobody = "nobody";
inline const std::string kNoCamera = "no_camera";
inline const std::vector<std::string> kWords = {
  "neutral", "happy", "sad", "angry", "surprised", "disgusted", "scared",
  kUnknown, kNobody, kNoCamera};

// A face that is out of view keeps its label, and is then `unknown`, as long as the addressee does.
constexpr double kBlinkSeconds = 0.2;
constexpr double kHiddenSeconds = 0.8;
constexpr double kForgetSeconds = 600.0;
// Steady words change a few times a second at most, so this many runs reach back for minutes.
constexpr std::size_t kMaxRuns = 2000;

enum class Answer { kSuccess, kFailure, kRunning };

using Labels = std::set<std::string>;

// The words said of one person, and when they were received.
class History
{
public:
  explicit History(double max_age_seconds)
  : max_age_seconds_(max_age_seconds) {}

  void hear(double now, const std::string & word)
  {
    if (!is_fresh(now)) {
      runs_.clear();
    }
    if (runs_.empty() || runs_.back().word != word) {
      runs_.push_back({word, now});
    }
    if (runs_.size() > kMaxRuns) {
      runs_.pop_front();
    }
    heard_ = now;
  }

  // The latest word, or an empty string if it is stale.
  std::string word(double now) const {return is_fresh(now) ? runs_.back().word : "";}

  // Whether the first word may still be on its way, after so long a wait for it.
  bool is_awaited(double waited_seconds) const
  {
    return runs_.empty() && waited_seconds <= max_age_seconds_;
  }

  // Held until the last message, not until now: silence proves nothing.
  bool is_held(
    double now, double hold_seconds, const std::function<bool(const std::string &)> & accepts) const
  {
    if (!is_fresh(now)) {
      return false;
    }
    for (auto run = runs_.rbegin(); run != runs_.rend() && accepts(run->word); ++run) {
      if (heard_ - run->since >= hold_seconds) {
        return true;
      }
    }
    return false;
  }

private:
  struct Run
  {
    std::string word;
    double since;
  };

  bool is_fresh(double now) const {return !runs_.empty() && now - heard_ <= max_age_seconds_;}

  double max_age_seconds_;
  double heard_ = 0.0;
  std::deque<Run> runs_;
};

// The histories of the addressee and of every face.
class Histories
{
public:
  explicit Histories(double max_age_seconds)
  : addressee_(max_age_seconds), absent_(max_age_seconds) {}

  // A message of /fer/expression.
  void hear_word(double now, const std::string & word)
  {
    addressee_.hear(now, word);
    camera_lost_ = word == kNoCamera;
    if (camera_lost_) {
      hear_faces(now, {});
    }
  }

  // A message of /fer/faces, as the label of each id.
  void hear_faces(double now, const std::map<std::string, std::string> & labels)
  {
    for (const auto & [id, label] : labels) {
      Face & face = faces_.try_emplace(id, Face{absent_, label, now}).first->second;
      face.label = label;
      face.seen = now;
    }
    for (auto each = faces_.begin(); each != faces_.end(); ) {
      Face & face = each->second;
      face.history.hear(now, camera_lost_ ? kNoCamera : face.word(now));
      each = now - face.seen > kForgetSeconds ? faces_.erase(each) : std::next(each);
    }
    absent_.hear(now, camera_lost_ ? kNoCamera : kNobody);
  }

  // Of one face, or of the addressee if no id is given.
  const History & of(const std::optional<std::string> & face_id) const
  {
    if (!face_id) {
      return addressee_;
    }
    const auto found = faces_.find(*face_id);
    return found == faces_.end() ? absent_ : found->second.history;
  }

private:
  struct Face
  {
    History history;
    std::string label;
    double seen;

    const std::string & word(double now) const
    {
      if (now - seen <= kBlinkSeconds) {
        return label;
      }
      return now - seen <= kHiddenSeconds ? kUnknown : kNobody;
    }
  };

  History addressee_;
  History absent_;  // of any face that has not been seen
  std::map<std::string, Face> faces_;
  bool camera_lost_ = false;
};

inline Answer is_face_present(
  const History & history, double now, double hold_seconds, bool accept_unknown)
{
  const auto accepts = [&](const std::string & word) {
      return word == kUnknown ? accept_unknown : word != kNobody && word != kNoCamera;
    };
  return history.is_held(now, hold_seconds, accepts) ? Answer::kSuccess : Answer::kFailure;
}

inline Answer is_expression(
  const History & history, double now, double hold_seconds, const Labels & labels)
{
  const auto accepts = [&](const std::string & word) {return labels.count(word) > 0;};
  return history.is_held(now, hold_seconds, accepts) ? Answer::kSuccess : Answer::kFailure;
}

inline Answer wait_for_expression(
  const History & history, double now, double hold_seconds, const Labels & labels,
  double waited_seconds, double timeout_seconds)
{
  if (is_expression(history, now, hold_seconds, labels) == Answer::kSuccess) {
    return Answer::kSuccess;
  }
  const std::string word = history.word(now);
  const bool blind = (word.empty() || word == kNoCamera) && !history.is_awaited(waited_seconds);
  return blind || waited_seconds >= timeout_seconds ? Answer::kFailure : Answer::kRunning;
}

// Words between semicolons or commas. Throws for one that the node never says, unless `custom`.
inline Labels parse_labels(std::string text, bool custom)
{
  std::replace(text.begin(), text.end(), ',', ';');
  std::istringstream parts(text);
  Labels labels;
  for (std::string label; std::getline(parts >> std::ws, label, ';'); ) {
    label.erase(label.find_last_not_of(" \t\r\n") + 1);
    if (label.empty()) {
      continue;
    }
    if (!custom && std::find(kWords.begin(), kWords.end(), label) == kWords.end()) {
      std::string message = "the node never says '" + label + "'; its words are";
      for (const auto & word : kWords) {
        message += " " + word;
      }
      throw std::invalid_argument(
              message + ". For a model with labels of your own, set custom_labels=\"true\"");
    }
    labels.insert(label);
  }
  if (labels.empty()) {
    throw std::invalid_argument("labels is empty");
  }
  return labels;
}

// BehaviorTree.CPP's own conversion would read "0,5" as 0 and "500ms" as 500.
inline double parse_seconds(const std::string & port, const std::string & text)
{
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double seconds = 0.0;
  std::string rest;
  if (!(stream >> seconds) || seconds < 0.0 || stream >> rest) {
    throw std::invalid_argument(
            port + " must be a number of seconds, such as 0.5, not '" + text + "'");
  }
  return seconds;
}

}  // namespace fer_bt_plugin

#endif  // FER_BT_PLUGIN__DECISIONS_HPP_
