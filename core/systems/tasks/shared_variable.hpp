#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include <simcheck/core/systems/tasks/spawned_task.hpp>

namespace simcheck {
namespace detail::tasks {

/// Like `narrate`, with the value too if it is a number or a string.
template <class T>
void narrate_value(const char* verb, Word object, const T& value) {
  if constexpr (std::is_same_v<T, std::string> ||
                (std::is_arithmetic_v<T> && fmt::is_formattable<T>::value)) {
    if (Trace* trace = current_trace()) [[unlikely]] {
      trace->log(fmt::format("{} {}: {}", verb, object.text(), value));
    }
  } else {
    narrate(verb, object);
  }
}

}  // namespace detail::tasks

/// A variable that several tasks use. Traces show each use, and `explore` learns which steps
/// conflict. It synchronises nothing, and using it gives no other task a turn.
template <class T>
class SharedVariable {
 public:
  explicit SharedVariable(Word name, T value = T()) : name_(name), value_(std::move(value)) {}

  /// The reference must not be kept across a `co_await`, nor must that of `edit`.
  [[nodiscard]] const T& get() const {
    detail::tasks::note_read(name_.key());
    detail::tasks::narrate_value("reads", name_, value_);
    return value_;
  }

  void set(T value) {
    detail::tasks::note_write(name_.key());
    value_ = std::move(value);
    detail::tasks::narrate_value("writes", name_, value_);
  }

  T& edit() {
    detail::tasks::note_write(name_.key());
    detail::tasks::narrate("changes", name_);
    return value_;
  }

  /// For `check`, `finish` and `observe`, which are no task's doing. It leaves no trace.
  [[nodiscard]] const T& peek() const { return value_; }

 private:
  Word name_;
  T value_;
};

}  // namespace simcheck
