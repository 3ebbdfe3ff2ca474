#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <simcheck/properties/history/remaining.hpp>

namespace simcheck::detail::history {

/// Looks ahead at what was observed, for specifications whose state gets overwritten. Without it,
/// a wrong order of n concurrent writes comes to light only at the next read, after n! tries.
class Lookahead {
 public:
  enum class Outlook : std::uint8_t {
    doomed,  // Some call that is yet to be placed can no longer get its output.
    unseen,  // No call can observe this state, so it is as good as any other such.
    open,
  };

  Lookahead(std::span<const Call> calls, const Semantics& semantics);

  /// Whether any call may have seen this one's effect. If none did, it need only be hidden.
  [[nodiscard]] bool is_seen(CallIndex writer) const { return seen_[writer]; }

  /// For the state in `slot`, which `last` led to. Adds the calls that it looked at to `work`.
  Outlook outlook(CallIndex last, std::size_t slot, const std::vector<bool>& placed,
                  std::uint64_t& work) const;

  void take(CallIndex call);
  void put_back(CallIndex call);

 private:
  static constexpr std::size_t max_origins = 16;
  static constexpr std::size_t max_observers = 128;
  static constexpr std::size_t max_rivals = 1024;

  void find_when_hidden();
  void find_origins();
  void find_dependants();
  void relate(CallIndex observer, CallIndex writer);
  [[nodiscard]] bool has_origin_left(CallIndex observer, const std::vector<bool>& placed) const;

  std::span<const Call> calls_;
  const Semantics& semantics_;
  Remaining observers_;    // The required ones, by invocation.
  Remaining overwriters_;  // The required ones, by return.
  std::vector<CallIndex> optional_observers_;
  std::vector<EventNumber> hidden_;  // By then, each call's effect must have been overwritten.
  std::vector<bool> seen_;
  /// For a call that adds to the state, an observer that cannot do without it, if one is known.
  std::vector<std::optional<CallIndex>> dependants_;
  /// For each observer, the overwrites that its state may stem from. A full list means "many".
  std::vector<std::vector<CallIndex>> origins_;
};

}  // namespace simcheck::detail::history
