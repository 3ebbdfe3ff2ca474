#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include <simcheck/core/kernel/base/time.hpp>
#include <simcheck/properties/explore/every_choice.hpp>

namespace simcheck::detail::explore {

void EveryChoice::set(const Outcome& outcome) {
  outcome_ = outcome;
  asked_ = 0;
  fair_answers_.clear();
}

bool EveryChoice::carry() {
  constexpr std::uint16_t last_number = std::numeric_limits<std::uint16_t>::max();
  std::vector<Digit>& digits = outcome_.digits;
  asked_ = 0;
  fair_answers_.clear();
  while (!digits.empty() && digits.back().position == digits.back().last) digits.pop_back();
  if (!digits.empty() && outcome_.number == last_number) {
    doubts_->insert(fmt::format(
        "an action has more than {} outcomes, and the rest were not tried; its widest choice is {}",
        last_number + 1, widest_label_.text()));
    digits.clear();
  }
  if (digits.empty()) {
    outcome_.number = 0;
    widest_ = 0;
    return false;
  }
  ++digits.back().position;
  ++outcome_.number;
  return true;
}

std::int64_t EveryChoice::answer(const model::ChoiceRequest& request) {
  if (request.kind == model::ChoiceRequest::Kind::delay || request.low == request.high) {
    return request.usual;
  }
  const bool is_time = request.kind == model::ChoiceRequest::Kind::time;
  if (is_time && asynchronous_) return request.low;
  if (is_time && request.high == Instant::never().ticks) {
    doubts_->insert("a step has no deadline, so only its earliest time was tried");
    return request.low;
  }

  // Unsigned, because the range may be wider than the largest signed number.
  const auto low = static_cast<std::uint64_t>(request.low);
  const std::uint64_t last = static_cast<std::uint64_t>(request.high) - low;
  if (asked_ == outcome_.digits.size()) outcome_.digits.push_back({0, last});
  if (last > widest_) {
    widest_ = last;
    widest_label_ = request.label;
  }
  const std::uint64_t position = std::min(outcome_.digits[asked_++].position, last);

  // The usual time rests on bookkeeping, so times go in plain order.
  const std::uint64_t first = is_time ? 0 : static_cast<std::uint64_t>(request.usual) - low;
  const std::uint64_t offset = position == 0 ? first : position - (position <= first ? 1 : 0);
  const auto value = static_cast<std::int64_t>(low + offset);
  if (request.fair)
    fair_answers_.push_back({request.label.key(), value, request.low, request.high});
  return value;
}

}  // namespace simcheck::detail::explore
