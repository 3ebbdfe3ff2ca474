#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <simcheck/properties/history/problem.hpp>

namespace simcheck::detail::history {

/// A place in the list of calls that is being searched.
using CallIndex = std::uint32_t;

/// Some of the calls, in a fixed order, less those that have been placed. Calls come back in the
/// reverse of the order in which they left, as in Knuth's dancing links.
class Remaining {
 public:
  /// The calls that `belongs` accepts, in the order of `event`.
  template <class Belongs>
  Remaining(std::span<const Call> calls, EventNumber Call::* event, const Belongs& belongs)
      : links_(calls.size() + 1, {absent, absent}) {
    std::vector<CallIndex> members;
    members.reserve(calls.size() + 1);
    for (CallIndex call = 0; call < calls.size(); ++call) {
      if (belongs(calls[call])) members.push_back(call);
    }
    std::ranges::sort(members, {}, [&](CallIndex call) { return calls[call].*event; });
    members.push_back(end());
    CallIndex previous = end();
    for (const CallIndex call : members) {
      links_[previous].next = call;
      links_[call].previous = previous;
      previous = call;
    }
  }

  [[nodiscard]] CallIndex first() const { return links_.back().next; }
  [[nodiscard]] CallIndex after(CallIndex call) const { return links_[call].next; }
  [[nodiscard]] CallIndex end() const { return static_cast<CallIndex>(links_.size() - 1); }
  [[nodiscard]] bool empty() const { return first() == end(); }

  // Both ignore a call that never belonged.
  void take(CallIndex call) {
    const auto [previous, next] = links_[call];
    if (next == absent) return;
    links_[previous].next = next;
    links_[next].previous = previous;
  }
  void put_back(CallIndex call) {
    const auto [previous, next] = links_[call];
    if (next == absent) return;
    links_[previous].next = call;
    links_[next].previous = call;
  }

 private:
  static constexpr CallIndex absent = ~CallIndex{0};

  struct Link {
    CallIndex previous;
    CallIndex next;
  };

  std::vector<Link> links_;  // The last is the head.
};

}  // namespace simcheck::detail::history
