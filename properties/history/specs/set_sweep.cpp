#include <set>
#include <unordered_map>

#include <simcheck/properties/history/specs/sweeps.hpp>

namespace simcheck::detail::history {
namespace {

/// The reads of a growing set must form a chain, smallest first. An element must stay out while any
/// call that missed it is yet to be placed, and after that it does no harm, so it goes in at once.
class SetSweep {
  using enum SetCall::Kind;

 public:
  explicit SetSweep(std::vector<SetCall> calls) : calls_(std::move(calls)), placed_(calls_.size()) {
    for (std::size_t index = 0; index < calls_.size(); ++index) {
      SetCall& call = calls_[index];
      std::ranges::sort(call.elements);
      if (call.kind == read) reads_.emplace(call.elements.size(), index);
      if (call.kind == absent) ++elements_[call.elements[0]].misses;
    }
  }

  Semantics::Shortcut run() {
    for (const CallEvent& event : events_of(calls_)) {
      now_ = event.time;
      if (event.returns && !placed_[event.call]) return {};
      if (event.returns) continue;
      const SetCall& call = calls_[event.call];
      if (call.kind != read) {
        elements_[call.elements[0]].pending.push_back(event.call);
        settle(call.elements[0]);
      }
      place_reads();
    }
    return {true, std::move(order_)};
  }

 private:
  struct Element {
    bool in = false;
    std::size_t misses = 0;  // Calls that found it absent, and are yet to be placed.
    std::vector<std::size_t> pending;
  };

  [[nodiscard]] const SetCall& next_read() const { return calls_[reads_.begin()->second]; }

  /// Places all the pending calls on an element that can be.
  void settle(std::uint64_t hash) {
    Element& element = elements_[hash];
    if (!element.in) element.misses -= place_pending(element, absent);
    const bool allowed = reads_.empty() || std::ranges::binary_search(next_read().elements, hash);
    if ((element.in || (element.misses == 0 && allowed)) && place_pending(element, add) > 0) {
      size_ += element.in ? 0 : 1;
      element.in = true;
    }
    if (element.in) place_pending(element, present);
  }

  std::size_t place_pending(Element& element, SetCall::Kind kind) {
    return std::erase_if(element.pending, [&](std::size_t index) {
      if (calls_[index].kind == kind) place(index);
      return placed_[index];
    });
  }

  void place_reads() {
    while (!reads_.empty() && next_read().call.invoked <= now_ && shows_the_set(next_read())) {
      place(reads_.begin()->second);
      reads_.erase(reads_.begin());
      if (reads_.empty()) {
        for (const SetCall& call : calls_) {
          if (call.kind == add) settle(call.elements[0]);
        }
      } else {
        for (const std::uint64_t hash : next_read().elements) settle(hash);
      }
    }
  }

  bool shows_the_set(const SetCall& call) {
    return call.elements.size() == size_ &&
           std::ranges::adjacent_find(call.elements) == call.elements.end() &&
           std::ranges::all_of(call.elements,
                               [this](std::uint64_t hash) { return elements_[hash].in; });
  }

  void place(std::size_t index) {
    placed_[index] = true;
    order_.push_back(calls_[index].call.id);
  }

  std::vector<SetCall> calls_;
  std::vector<bool> placed_;
  Order order_;
  EventNumber now_ = 0;
  std::unordered_map<std::uint64_t, Element> elements_;
  std::size_t size_ = 0;
  std::set<std::pair<std::size_t, std::size_t>> reads_;  // Yet to be placed, by size.
};

}  // namespace

Semantics::Shortcut sweep_growing_set(std::vector<SetCall> calls) {
  return SetSweep(std::move(calls)).run();
}

}  // namespace simcheck::detail::history
