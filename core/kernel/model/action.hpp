#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <simcheck/core/kernel/fields/fields.hpp>

namespace simcheck {

/// Something that a model can do next, such as `deliver n1 n2 RequestVote`.
///
/// Records know an action by its verb and arguments alone. Like actions, which share both, are told
/// apart by their cause and then by their handle.
struct Action {
  static constexpr std::size_t max_arguments = 4;

  constexpr Action() = default;

  /// The action belongs to its first argument, unless that is a number.
  constexpr explicit Action(Word name, Word first = {}, Word second = {}, Word third = {},
                            Word fourth = {})
      : verb(name),
        arguments{first, second, third, fourth},
        actor(first.is_number() ? Word() : first) {}

  [[nodiscard]] constexpr bool is(Word name) const { return verb == name; }

  /// An argument. As with a string's terminator, the one just past the last may be read, and is
  /// empty. Any further one throws std::out_of_range.
  constexpr Word operator[](std::size_t index) const {
    if (index >= max_arguments || (index > 0 && arguments[index - 1].empty())) [[unlikely]] {
      refuse_argument(index);
    }
    return arguments[index];
  }

  [[nodiscard]] constexpr bool is_like(const Action& other) const {
    return verb == other.verb && arguments == other.arguments;
  }

  /// A hash of the verb and arguments.
  [[nodiscard]] constexpr std::uint64_t key() const {
    std::uint64_t key = verb.key();
    for (const Word argument : arguments) {
      if (!argument.empty()) key = detail::base::combine(key, argument.key());
    }
    return key;
  }

  /// As a record spells it.
  [[nodiscard]] std::string text() const;

  Word verb;
  std::array<Word, max_arguments> arguments;  // Unused ones are empty, and come last.
  Word actor;
  std::uint64_t handle = 0;  // The model's own way to find what the action refers to.
  std::uint32_t cause = 0;   // `Step::number()` of the step that made it possible; 0 is the start.
  bool fault = false;

  SIMCHECK_FIELDS(verb, arguments, actor, handle, bookkeeping(cause), fault)

 private:
  [[noreturn, gnu::cold]] void refuse_argument(std::size_t index) const;
};

/// Collects the actions that are enabled. A reference to one lasts until the next is added.
class Actions {
 public:
  Action& add(Word verb, Word first = {}, Word second = {}, Word third = {}, Word fourth = {}) {
    return *std::construct_at(next_place(), verb, first, second, third, fourth);
  }

  Action& add(Action action) { return *next_place() = action; }

  Action& add_fault(Word verb, Word first = {}, Word second = {}, Word third = {},
                    Word fourth = {}) {
    Action& action = add(verb, first, second, third, fourth);
    action.fault = true;
    return action;
  }

  /// False if the caller has no use for actions with this verb, so that listing them can be
  /// skipped.
  [[nodiscard]] bool wants(Word verb) const { return wanted_.empty() || wanted_ == verb; }

  /// Set if the caller has a use only for actions like this one. A model with too many actions to
  /// list can then just say whether it is enabled.
  [[nodiscard]] const Action* sought() const { return sought_; }

  void clear(Word wanted = {}) {
    size_ = 0;
    wanted_ = wanted;
    sought_ = nullptr;
  }

  /// `sought` must last until the actions have been listed.
  void seek(const Action& sought) {
    clear(sought.verb);
    sought_ = &sought;
  }

  [[nodiscard]] auto begin() const { return list_.begin(); }
  [[nodiscard]] auto end() const { return begin() + static_cast<std::ptrdiff_t>(size_); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// Throws std::out_of_range past the end.
  const Action& operator[](std::size_t index) const {
    if (index >= size_) [[unlikely]] {
      refuse_index(index);
    }
    return list_[index];
  }

 private:
  /// `emplace_back` would first store every argument, in case it has to grow.
  Action* next_place() {
    if (size_ >= list_.size()) [[unlikely]] {
      grow();
    }
    return &list_[size_++];
  }
  void grow();
  [[noreturn, gnu::cold]] void refuse_index(std::size_t index) const;

  std::vector<Action> list_;
  std::size_t size_ = 0;  // The rest of the list is spare.
  Word wanted_;
  const Action* sought_ = nullptr;
};

}  // namespace simcheck
