#pragma once

#include <cstdint>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/model/choice_source.hpp>

namespace simcheck {

/// The chance behind one random run. It belongs to the search, so no snapshot holds it.
class Scheduler : public detail::model::ChoiceSource {
 public:
  explicit Scheduler(std::uint64_t seed) : seed_(detail::base::scramble(seed)), random_(seed) {}

  Random& random() { return random_; }

  /// A number in [low, high] that stays the same throughout this run and differs between runs.
  [[nodiscard]] std::int64_t setting(Word name, std::int64_t low, std::int64_t high) const {
    return Random(seed_ ^ name.key()).between(low, high);
  }

  /// How often this run injects a kind of fault. A third of runs never do, since frequent faults
  /// hide rare bugs; the rest do once in 2^k chances, with k from `often` to `rarely`.
  [[nodiscard]] Ratio rate(Word kind, int often = 1, int rarely = 8) const {
    Random run(seed_ + kind.key());
    const bool switched_on = run.below(3) != 0;
    return {switched_on ? 1U : 0U, std::uint64_t{1} << run.between(often, rarely)};
  }

  /// One of the enabled actions, or null to end the run. Uniform, with faults thinned by their
  /// rate.
  virtual const Action* pick(const Actions& enabled);

  /// Whether `pick` must make every decision, even for a model that can draw its own next action.
  [[nodiscard]] virtual bool picks_every_step() const { return false; }

  std::int64_t answer(const detail::model::ChoiceRequest& request) final {
    using enum detail::model::ChoiceRequest::Kind;
    switch (request.kind) {
      case integer:
        return leaning_to_the_ends(request.low, request.high);
      case flip:
      case fault:
        return random_.flip(request.odds ? *request.odds : rate(request.label)) ? 1 : 0;
      case delay:
        return random_.between(request.low, request.high);
      case time:
        break;
    }
    return request.usual;
  }

 private:
  /// Bugs gather at the ends of a range, which uniform draws from a wide one would never reach.
  std::int64_t leaning_to_the_ends(std::int64_t low, std::int64_t high) {
    const bool wide = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) > 32;
    if (wide && random_.below(16) == 0) return random_.below(2) == 0 ? low : high;
    return random_.between(low, high);
  }

  std::uint64_t seed_;
  Random random_;
};

}  // namespace simcheck
