#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/kernel/base/word.hpp>
#include <simcheck/core/kernel/fields/tree.hpp>

namespace simcheck {
class Scheduler;
}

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
  std::uint32_t occurrence = 0;  // Earlier requests with this label in this step.
  bool fair = false;             // Asked for ever, it would give every answer.
};

/// An answer that was given within a step.
struct Choice {
  /// The answer as a record spells it.
  [[nodiscard]] std::string text() const;

  Word label;
  std::uint32_t occurrence = 0;
  std::int64_t value = 0;

  // Known from running, not stored.
  bool fault = false;
  bool fair = false;
  std::int64_t low = 0;
  std::int64_t high = 0;

  std::shared_ptr<const fields::Drawn> drawn = {};  // In place of `value`, if a generator gave it.

  SIMCHECK_FIELDS(label, occurrence, value, fault, fair, low, high, drawn)
};

class ChoiceSource;

/// Where a generator gets the value of one `Step::draw`. With none of these it gives its simplest.
struct Supply {
  const Choice* recorded = nullptr;  // It reads this.
  Scheduler* scheduler = nullptr;    // It samples at random.
  ChoiceSource* asked = nullptr;     // It asks for plain integers, so that they can be enumerated.
  std::uint64_t calm_seed = 0;       // It samples from this seed.
  std::uint32_t occurrence = 0;      // Earlier requests with this label in this step.
};

/// The one seam for chance. A seed, a record or an enumeration stands behind it.
class ChoiceSource {
 public:
  ChoiceSource() = default;
  ChoiceSource(const ChoiceSource&) = delete;
  ChoiceSource& operator=(const ChoiceSource&) = delete;
  virtual ~ChoiceSource() = default;

  virtual std::int64_t answer(const ChoiceRequest& request) = 0;

  /// A draw begins with `supply`, and ends with `keep` if anyone is recording.
  virtual Supply supply(Word /*label*/, std::uint32_t /*occurrence*/) { return {.asked = this}; }
  virtual void keep(const Choice& /*drawn*/) {}
};

/// Injects no fault, and takes other answers from a fixed hash: usual answers alone would give
/// every node the same timeout, and none would ever be elected.
class CalmChoices final : public ChoiceSource {
 public:
  /// `count` is the number of steps that the actor has taken.
  CalmChoices(Word actor, std::uint64_t count) : seed_(base::combine(actor.key(), count)) {}

  std::int64_t answer(const ChoiceRequest& request) override;
  Supply supply(Word label, std::uint32_t occurrence) override;

 private:
  std::uint64_t seed_;
};

}  // namespace simcheck::detail::model
