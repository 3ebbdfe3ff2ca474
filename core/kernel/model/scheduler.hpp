#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/model/choice_source.hpp>
#include <simcheck/core/kernel/model/sampler.hpp>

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
        return sampler_.answer(random_, request.low, request.high);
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

  detail::model::Supply supply(Word /*label*/, std::uint32_t /*occurrence*/) final {
    return {.scheduler = this};
  }

  // The rest is for simcheck's own kinds of system and searches.

  detail::model::Sampler& sampler() { return sampler_; }

  /// Whether the user asked for uniform picks, even of a model that draws its own actions.
  [[nodiscard]] bool is_uniform() const { return uniform_; }
  void make_uniform() { uniform_ = true; }

  /// Whether it takes over a run from another scheduler, at the end of a prefix.
  [[nodiscard]] bool takes_over() const { return takes_over_; }
  void take_over() { takes_over_ = true; }

  /// What a model's `draw` remembers from one step of this run to the next. It is built from the
  /// arguments on first use, and must be of the same type on every call.
  template <class Strategy, class... Arguments>
  Strategy& strategy(Arguments&&... arguments) {
    if (!strategy_) [[unlikely]] {
      strategy_ = std::make_shared<Strategy>(std::forward<Arguments>(arguments)...);
    }
    return *static_cast<Strategy*>(strategy_.get());
  }

 private:
  std::uint64_t seed_;
  Random random_;
  detail::model::Sampler sampler_;
  bool uniform_ = false;
  bool takes_over_ = false;
  std::shared_ptr<void> strategy_;
};

}  // namespace simcheck
