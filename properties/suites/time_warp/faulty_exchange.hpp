#pragma once

#include <algorithm>
#include <vector>

#include <simcheck/core/systems/parallel/optimistic/exchange.hpp>
#include <simcheck/properties/suites/time_warp/script.hpp>

namespace simcheck::time_warp {

enum class Bug : std::uint8_t {
  none,
  missed_cancellation,  // Cancellations reach a worker's own actors alone.
  overlooks_transit,    // Global time takes no account of messages in the post.
  frees_too_early,      // Events in the same tick as global time are taken to be past.
  hasty_failure,        // A failure counts as soon as it is reported.
  unordered_output,     // A worker releases its output without waiting for the others'.
};

/// The real exchange, with a planted bug between it and the workers.
class FaultyExchange : public detail::parallel::optimistic::Exchange<Script> {
 public:
  using Message = detail::parallel::Message<Script>;
  using Stamp = detail::parallel::Stamp;

  FaultyExchange(unsigned count,
                 const detail::parallel::optimistic::OutputMerger::Listener& listener, Bug bug)
      : Exchange(count, listener), listener_(listener), bug_(bug) {}

  [[nodiscard]] bool has_carried_cancellation() const { return carried_cancellation_; }
  [[nodiscard]] Stamp earliest_reported_failure() const { return failure_; }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): a worker is a template on its
  // exchange, so that the real one pays for no virtual call.
  void post(unsigned worker, std::vector<Message>& messages) {
    const auto cancels = [](const Message& message) {
      return message.purpose == detail::parallel::Purpose::cancel;
    };
    carried_cancellation_ |= std::ranges::any_of(messages, cancels);
    if (bug_ == Bug::missed_cancellation) std::erase_if(messages, cancels);
    Exchange::post(worker, messages);
  }

  void report(detail::parallel::optimistic::TimeReport report) {
    if (bug_ == Bug::overlooks_transit) report.posted = Stamp::never();
    failure_ = std::min(failure_, report.failed);
    if (bug_ == Bug::hasty_failure && failure_ != Stamp::never()) {
      report.waiting = report.posted = Stamp::never();
    }
    Exchange::report(report);
  }

  [[nodiscard]] detail::parallel::optimistic::Commitment commitment() const {
    detail::parallel::optimistic::Commitment commitment = Exchange::commitment();
    if (bug_ == Bug::frees_too_early && !commitment.last) {
      commitment.bound = {commitment.bound.time + 1};
    }
    return commitment;
  }

  void release(unsigned worker, Stamp bound,
               detail::parallel::optimistic::OutputMerger::Batch& outputs) {
    if (bug_ == Bug::unordered_output) {
      for (const auto& [stamp, output] : outputs) listener_(output);
    } else {
      Exchange::release(worker, bound, outputs);
    }
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  detail::parallel::optimistic::OutputMerger::Listener listener_;
  Bug bug_;
  bool carried_cancellation_ = false;
  Stamp failure_ = Stamp::never();
};

}  // namespace simcheck::time_warp
