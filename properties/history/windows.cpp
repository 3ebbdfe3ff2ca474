#include <algorithm>
#include <ranges>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/properties/history/windows.hpp>

namespace simcheck::detail::history {
namespace {

bool is_blind_write(const Call& call) {
  return call.required() && call.overwrites && !call.observes;
}

}  // namespace

std::vector<Call> cut_after(std::span<const Call> calls, EventNumber last) {
  std::vector<Call> cut;
  for (Call call : calls) {
    if (call.invoked > last) break;
    if (call.returned > last) call.returned = never_returns;
    if (call.required() || !call.read_only) cut.push_back(call);
  }
  return cut;
}

// In any order of the whole history, the calls from that write on are an order of these.
std::vector<Call> recent_calls(std::span<const Call> calls, std::size_t writes, EventNumber event,
                               EventNumber last) {
  const Call* write = nullptr;
  for (const Call& call : calls | std::views::reverse) {
    if (!is_blind_write(call) || call.returned >= event || --writes > 0) continue;
    write = &call;
    break;
  }
  if (write == nullptr) return {};
  std::vector<Call> recent;
  for (Call call : calls) {
    if (call.returned < write->invoked) continue;
    if (call.invoked < write->returned && call.id != write->id) call.returned = never_returns;
    recent.push_back(call);
  }
  return cut_after(recent, last);
}

SlidingWindow::SlidingWindow(std::span<const Call> calls, std::size_t size)
    : calls_(calls), size_(size), placed_(calls.size()) {
  SIMCHECK_ASSERT(std::ranges::is_sorted(calls, {}, &Call::id));
  take_in_more();
}

std::size_t SlidingWindow::index_of(OperationId id) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(calls_, id, {}, &Call::id) -
                                  calls_.begin());
}

void SlidingWindow::take_in_more() {
  std::erase_if(unplaced_, [this](std::size_t index) {
    const bool is_old = !placed_[index] && !calls_[index].required() && index + size_ < end_;
    if (is_old) old_.push_back(index);
    return is_old || placed_[index];
  });
  for (const std::size_t end = std::min(end_ + size_, calls_.size()); end_ < end; ++end_)
    unplaced_.push_back(end_);
}

std::vector<Call> SlidingWindow::calls(bool with_old_calls) const {
  std::vector<std::size_t> members = unplaced_;
  if (with_old_calls) members.insert(members.end(), old_.begin(), old_.end());
  std::ranges::sort(members);

  // The first write is made to return before any other call is invoked. It takes the first
  // two numbers of events, and the others move up.
  std::vector<Call> window;
  if (first_) {
    window.push_back(calls_[*first_]);
    window.back().invoked = 0;
    window.back().returned = 1;
  }
  for (const std::size_t index : members) {
    if (placed_[index]) continue;
    Call& call = window.emplace_back(calls_[index]);
    if (!first_) continue;
    call.invoked += 2;
    if (call.required()) call.returned += 2;
  }
  if (end_ == calls_.size()) return window;
  return cut_after(window, calls_[end_].invoked + (first_ ? 1 : -1));
}

bool SlidingWindow::advance(const Order& order) {
  std::size_t kept = order.size();
  finished_ = end_ == calls_.size();
  if (!finished_) {
    // The end of the order was found without the calls that come next, so its last quarter is
    // searched again with them.
    kept -= std::min(kept, size_ / 4);
    while (kept > 0 && !is_blind_write(calls_[index_of(order[kept - 1])])) --kept;
    if (kept <= 1) return false;
  }
  for (const OperationId id : std::span(order).first(kept).subspan(first_ ? 1 : 0)) {
    order_.push_back(id);
    placed_[index_of(id)] = true;
  }
  if (finished_) return true;
  first_ = index_of(order[kept - 1]);
  take_in_more();
  return true;
}

}  // namespace simcheck::detail::history
