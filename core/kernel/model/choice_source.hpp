#pragma once

#include <cstdint>
#include <optional>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/kernel/base/word.hpp>

namespace simcheck::detail::model {

/// Something that a step leaves to chance. The answer is an integer from `low` to `high`.
struct ChoiceRequest {
  enum class Kind : std::uint8_t {
    integer,
    flip,   // 1 with the given odds.
    fault,  // Likewise; without odds, at the search's own rate.
    delay,  // Shapes the schedule alone, so it is neither recorded nor enumerated.
    time,   // When the step happens. `high` is the largest integer if there is no deadline.
  };

  Kind kind = Kind::integer;
  Word label;
  std::int64_t low = 0;
  std::int64_t high = 1;
  std::int64_t usual = 0;  // The answer with which nothing unusual happens.
  std::optional<Ratio> odds = {};
  std::uint32_t occurrence = 0;  // Earlier questions with this label in this step.
};

/// The one seam for chance. A seed, a record or an enumeration stands behind it.
class ChoiceSource {
 public:
  ChoiceSource() = default;
  ChoiceSource(const ChoiceSource&) = delete;
  ChoiceSource& operator=(const ChoiceSource&) = delete;
  virtual ~ChoiceSource() = default;

  virtual std::int64_t answer(const ChoiceRequest& request) = 0;
};

/// Injects no fault, and takes other answers from a fixed hash: usual answers alone would give
/// every node the same timeout, and none would ever be elected.
class CalmChoices final : public ChoiceSource {
 public:
  /// `count` is the number of steps that the actor has taken.
  CalmChoices(Word actor, std::uint64_t count) : seed_(base::combine(actor.key(), count)) {}

  std::int64_t answer(const ChoiceRequest& request) override;

 private:
  std::uint64_t seed_;
};

}  // namespace simcheck::detail::model
