#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/model/step.hpp>

namespace simcheck {

/// The base of a classic stateful test. Its constructor adds commands, each of which draws its
/// arguments from the step, does one thing to the real object and to a reference, and compares.
class Stateful {
 public:
  class Command {
   public:
    /// The command is generated and replayed only while this holds.
    void when(std::function<bool()> precondition) { precondition_ = std::move(precondition); }

   private:
    friend Stateful;

    Word name_;
    std::function<void(Step&)> run_;
    std::function<bool()> precondition_;
  };

  Stateful() = default;
  // Commands refer to the object that added them.
  Stateful(const Stateful&) = delete;
  Stateful& operator=(const Stateful&) = delete;
  ~Stateful() = default;

  Command& command(Word name, std::function<void(Step&)> run);

  // The model.

  void actions(Actions& enabled) const;
  void apply(const Action& action, Step& step) { commands_[action.handle].run_(step); }
  [[nodiscard]] static std::uint64_t max_steps() { return 100; }

 private:
  std::deque<Command> commands_;
};

}  // namespace simcheck
