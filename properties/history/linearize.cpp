#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/properties/history/problem.hpp>
#include <simcheck/properties/history/search.hpp>
#include <simcheck/properties/history/windows.hpp>

namespace simcheck::detail::history {
namespace {

using enum Linearization::Verdict;

/// Shares one budget among searches. No one can tell which key or which kind of search will settle
/// the matter, so each gets a little effort in turn, and then several times as much.
class Checker {
 public:
  Checker(Semantics& semantics, HistoryBudget budget, std::size_t window)
      : semantics_(semantics), budget_(budget), window_(window) {}

  Linearization check(const std::vector<std::vector<Call>>& parts) {
    Linearization result;
    std::vector<std::size_t> open(parts.size());
    std::iota(open.begin(), open.end(), 0);
    for (std::uint64_t effort = 1; !open.empty() && !spent(); effort *= escalation) {
      std::vector<std::size_t> harder;
      for (const std::size_t part : open) {
        const OrderFound found = attempt(parts[part], effort);
        if (found.verdict == failed) return blame(parts[part], found.reached);
        if (found.verdict == passed) {
          result.order.insert(result.order.end(), found.order.begin(), found.order.end());
        } else if (found.out_of_memory) {
          result.verdict = inconclusive;
        } else {
          harder.push_back(part);
        }
      }
      open = std::move(harder);
    }
    if (!open.empty()) result.verdict = inconclusive;
    if (result.verdict == inconclusive) result.order.clear();
    result.steps = steps_;
    return result;
  }

 private:
  static constexpr std::uint64_t escalation = 8;

  [[nodiscard]] bool spent() const { return steps_ >= budget_.steps; }

  OrderFound attempt(std::span<const Call> calls, std::uint64_t effort) {
    if (spent()) return {};
    if (effort == 1) {
      if (std::optional<Semantics::Shortcut> answer = semantics_.shortcut(calls)) {
        return {answer->linearizable ? passed : failed, std::move(answer->order)};
      }
    }
    const bool is_long = calls.size() > 2 * window_ &&
                         !std::ranges::all_of(calls, &Call::required) &&
                         std::ranges::any_of(calls, &Call::overwrites);
    if (effort == 1 && is_long) {
      if (OrderFound found = attempt_in_windows(calls); found.verdict != inconclusive) return found;
    }
    OrderFound found = attempt_at_once(calls, effort);
    if (is_long && found.verdict == inconclusive && fails_near(calls, found.reached))
      found.verdict = failed;
    return found;
  }

  OrderFound attempt_in_windows(std::span<const Call> calls) {
    SlidingWindow window(calls, window_);
    while (!window.is_finished()) {
      OrderFound found;
      EventNumber reached = 0;
      // Past these three tries, the history is no easier in windows than it is at once.
      for (const auto& [effort, with_old_calls] :
           {std::pair(1U, false), {8U, false}, {64U, true}}) {
        found = attempt_at_once(window.calls(with_old_calls), effort);
        reached = std::max(reached, found.reached);
        if (found.verdict == passed) break;
        if (effort > 1 && fails_near(calls, reached))
          return {.verdict = failed, .reached = reached};
      }
      if (found.verdict != passed || !window.advance(found.order)) return {};
    }
    return {passed, window.take_order()};
  }

  /// Whether the calls around an event, at which some search got stuck, prove a failure.
  bool fails_near(std::span<const Call> calls, EventNumber event) {
    // A search that looks ahead stops short of the call to blame, though never by a whole window.
    const auto last =
        static_cast<EventNumber>(std::min<std::size_t>(event + window_, never_returns - 1));
    return std::ranges::any_of(std::array{2U, 16U, 128U}, [&](std::size_t writes) {
      return attempt_at_once(recent_calls(calls, writes, event, last), escalation).verdict ==
             failed;
    });
  }

  OrderFound attempt_at_once(std::span<const Call> calls, std::uint64_t effort) {
    // Most histories are easy, and looking ahead would cost more than it saves.
    const bool looks_ahead = effort > 1 && std::ranges::any_of(calls, &Call::observes);
    OrderFound found = search(calls, effort, {.looks_ahead = looks_ahead});
    if (found.verdict != inconclusive || effort == 1) return found;
    if (std::ranges::all_of(calls, &Call::required)) return found;
    const OrderFound loose =
        search(calls, effort / 2, {.looks_ahead = looks_ahead, .repeats_optional = true});
    if (loose.verdict == failed) found.verdict = failed;
    return found;
  }

  OrderFound search(std::span<const Call> calls, std::uint64_t effort, OrderSearch how) {
    if (spent()) return {};
    const base::Uint128 share = base::Uint128{effort} * 16 * (calls.size() + 16);
    const std::uint64_t left = budget_.steps - steps_;
    how.budget = {share < left ? static_cast<std::uint64_t>(share) : left, budget_.memory};
    OrderFound found = find_order(calls, semantics_, how);
    steps_ += found.steps;
    return found;
  }

  OrderFound settle(std::span<const Call> calls) {
    OrderFound found;
    for (std::uint64_t effort = 1; found.verdict == inconclusive; effort *= escalation) {
      if (spent() || found.out_of_memory) break;
      found = attempt(calls, effort);
    }
    return found;
  }

  /// Finds the first return after which the history fails. It is seldom far past the point that
  /// the search reached, so the bisection gallops from there.
  Linearization blame(std::span<const Call> calls, EventNumber reached) {
    std::vector<Call> returns;
    std::ranges::copy_if(calls, std::back_inserter(returns), &Call::required);
    std::ranges::sort(returns, {}, &Call::returned);

    Linearization result{.verdict = failed};
    std::size_t good = 0;  // Counts of returns.
    std::size_t bad = returns.size();
    const auto near = std::ranges::lower_bound(returns, reached, {}, &Call::returned);
    std::size_t probe = std::clamp<std::size_t>(near - returns.begin(), 1, bad);
    for (std::size_t stride = 1; good + 1 < bad; stride = std::min(stride * 2, bad)) {
      probe = std::min(probe, bad - 1);
      OrderFound found = settle(cut_after(calls, returns[probe - 1].returned));
      if (found.verdict == passed) {
        good = probe;
        result.order = std::move(found.order);
      } else {
        bad = probe;
        result.culprit_is_exact = found.verdict == failed;
      }
      probe = good + std::min(stride, (bad - good) / 2);
    }
    result.culprit = returns[good].id;
    result.steps = steps_;
    return result;
  }

  Semantics& semantics_;
  HistoryBudget budget_;
  std::size_t window_;
  std::uint64_t steps_ = 0;
};

}  // namespace

Linearization linearize(const std::vector<std::vector<Call>>& parts, Semantics& semantics,
                        HistoryBudget budget, std::size_t window) {
  return Checker(semantics, budget, window).check(parts);
}

}  // namespace simcheck::detail::history
