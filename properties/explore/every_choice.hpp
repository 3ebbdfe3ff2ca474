#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <simcheck/core/kernel/model/instance.hpp>

namespace simcheck::detail::explore {

/// The answer that a fair choice got.
struct FairAnswer {
  std::uint64_t choice = 0;  // A hash of what tells it from other choices.
  std::int64_t value = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
  SIMCHECK_FIELDS(choice, value, low, high)
};

/// Counts through the outcomes of one action like an odometer, whose digits are the questions that
/// the action asks. Later questions may depend on earlier answers. The first outcome is the usual.
class EveryChoice final : public model::ChoiceSource {
 public:
  struct Digit {
    std::uint64_t position = 0;
    std::uint64_t last = 0;
  };

  struct Outcome {
    std::vector<Digit> digits;
    std::uint16_t number = 0;
  };

  /// What it cannot enumerate, it adds to `doubts`.
  explicit EveryChoice(std::set<std::string>& doubts) : doubts_(&doubts) {}

  /// Times are enumerated only where they are bounded, which may change in the course of a run.
  void follow_timing_of(const model::Instance& model) {
    asynchronous_ = model.time_frame().ignored;
  }

  void set_asynchronous(bool asynchronous) { asynchronous_ = asynchronous; }

  /// Moves on after the action has been applied. False once it is back at the first outcome.
  bool advance() { return !outcome_.digits.empty() && carry(); }

  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

  /// Those of the fair choices in the last application.
  [[nodiscard]] const std::vector<FairAnswer>& fair_answers() const { return fair_answers_; }

  /// The next application of the action has this outcome.
  void set(const Outcome& outcome);

  std::int64_t answer(const model::ChoiceRequest& request) override;

 private:
  bool carry();

  Outcome outcome_;
  std::size_t asked_ = 0;
  std::vector<FairAnswer> fair_answers_;
  Word widest_label_;
  std::uint64_t widest_ = 0;
  bool asynchronous_ = false;
  std::set<std::string>* doubts_;
};

}  // namespace simcheck::detail::explore
