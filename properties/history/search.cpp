#include <algorithm>
#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/properties/history/lookahead.hpp>
#include <simcheck/properties/history/memo.hpp>
#include <simcheck/properties/history/remaining.hpp>
#include <simcheck/properties/history/search.hpp>

namespace simcheck::detail::history {
namespace {

/// The states along the search's path. A state may be as large as the history, so only the newest
/// and every `stride`th are kept; the others are worked out again when the search backs up to them.
class Path {
 public:
  static constexpr std::size_t scratch = 0;

  explicit Path(Semantics& semantics) : semantics_(semantics) { semantics_.reset(slot_for(0)); }

  [[nodiscard]] const Order& order() const { return order_; }
  [[nodiscard]] std::size_t current() const { return slot_for(order_.size()); }
  [[nodiscard]] std::size_t next() const { return slot_for(order_.size() + 1); }
  [[nodiscard]] std::size_t previous() const { return slot_for(order_.size() - 1); }

  /// Leaves the result in the next slot.
  bool attempt(OperationId operation) {
    semantics_.copy(current(), next());
    if (order_.size() + 2 > intact_from_ + ring) intact_from_ = order_.size() + 2 - ring;
    return semantics_.apply(next(), operation);
  }

  void advance(OperationId operation) { order_.push_back(operation); }

  void retreat() {
    SIMCHECK_ASSERT(!order_.empty());
    order_.pop_back();
    if (order_.empty() || order_.size() - 1 >= intact_from_) return;
    intact_from_ = (order_.size() - 1) / stride * stride;
    for (std::size_t depth = intact_from_; depth < order_.size(); ++depth) {
      semantics_.copy(slot_for(depth), slot_for(depth + 1));
      semantics_.apply(slot_for(depth + 1), order_[depth]);
    }
  }

 private:
  static constexpr std::size_t stride = 256;
  static constexpr std::size_t ring = 2 * stride;

  static std::size_t slot_for(std::size_t depth) {
    if (depth < ring) return 1 + depth;
    return depth % stride == 0 ? 1 + ring + (depth / stride) : 1 + (depth % ring);
  }

  Semantics& semantics_;
  Order order_;
  std::size_t intact_from_ = 0;  // No state from this depth on has lost its slot.
};

class DepthFirst {
 public:
  DepthFirst(std::span<const Call> calls, Semantics& semantics, OrderSearch search)
      : calls_(calls),
        semantics_(semantics),
        search_(search),
        by_invocation_(calls, &Call::invoked, std::mem_fn(&Call::required)),
        by_return_(calls, &Call::returned, std::mem_fn(&Call::required)),
        placed_(calls.size()),
        path_(semantics) {
    if (search.looks_ahead) lookahead_.emplace(calls, semantics);
    group_optional_calls();
    memo_ = Memo(used_.size());
    frames_.reserve(calls.size() + 1);
  }

  OrderFound run() {
    using enum Linearization::Verdict;
    open_frame({});
    while (!by_return_.empty()) {
      found_.out_of_memory = bytes() > search_.budget.memory;
      if (found_.out_of_memory || found_.steps > search_.budget.steps) return found_;
      if (const std::optional<Move> move = next_move()) {
        try_move(*move);
      } else if (frames_.size() > 1) {
        close_frame();
      } else {
        found_.verdict = failed;
        return found_;
      }
    }
    found_.verdict = passed;
    found_.order = path_.order();
    return found_;
  }

 private:
  /// Optional calls with the same input and output. They are used oldest first.
  struct Group {
    std::vector<CallIndex> calls;
    std::size_t used = 0;
    std::size_t first_bit = 0;
  };

  struct Move {
    CallIndex call = 0;
    Group* group = nullptr;  // Null for a required call.
  };

  /// A position on the path, and the moves from it that are yet to be tried.
  struct Frame {
    Move made;
    bool unseen = false;
    std::size_t first_candidate = 0;
    std::size_t next_candidate = 0;
    std::size_t next_group = 0;
  };

  void group_optional_calls() {
    std::unordered_map<std::uint64_t, std::size_t> places;
    for (CallIndex call = 0; call < calls_.size(); ++call) {
      if (calls_[call].required() || (lookahead_ && !lookahead_->is_seen(call))) continue;
      const auto [place, is_new] = places.try_emplace(calls_[call].likeness, groups_.size());
      if (is_new) groups_.emplace_back();
      groups_[place->second].calls.push_back(call);
    }
    std::size_t bits = 0;
    for (Group& group : groups_) group.first_bit = std::exchange(bits, bits + group.calls.size());
    if (!search_.repeats_optional) used_.resize((bits + 63) / 64);
  }

  /// Only a call invoked before this can come next.
  [[nodiscard]] EventNumber deadline() const {
    return by_return_.empty() ? never_returns : calls_[by_return_.first()].returned;
  }

  [[nodiscard]] std::uint64_t bytes() const {
    return memo_.peak_bytes() + (frames_.size() * 2 * sizeof(Frame)) +
           (candidates_.size() * 2 * sizeof(CallIndex));
  }

  /// Whether placing this call now can do no harm, so that nothing else need be tried.
  bool is_free_move(CallIndex call, bool unseen) {
    if (!calls_[call].read_only) {
      return unseen && !calls_[call].observes && !lookahead_->is_seen(call) &&
             path_.attempt(calls_[call].id);
    }
    if (unseen) return false;
    ++found_.steps;
    // It is tried in place. A compare-and-set that missed is read-only only where it misses again.
    return semantics_.could_give(path_.current(), calls_[call].id) &&
           semantics_.apply(path_.current(), calls_[call].id);
  }

  void open_frame(Frame frame) {
    const EventNumber limit = deadline();
    found_.reached = std::max(found_.reached, limit);
    frame.first_candidate = frame.next_candidate = candidates_.size();
    for (CallIndex call = by_invocation_.first();
         call != by_invocation_.end() && calls_[call].invoked < limit;
         call = by_invocation_.after(call)) {
      if (is_free_move(call, frame.unseen)) {
        candidates_.resize(frame.first_candidate);
        candidates_.push_back(call);
        frame.next_group = groups_.size();
        break;
      }
      if (!calls_[call].read_only) candidates_.push_back(call);
    }
    std::ranges::sort(std::span(candidates_).subspan(frame.first_candidate), {},
                      [this](CallIndex call) { return calls_[call].returned; });
    frames_.push_back(frame);
  }

  void close_frame() {
    candidates_.resize(frames_.back().first_candidate);
    undo(frames_.back().made);
    frames_.pop_back();
    path_.retreat();
  }

  /// The most urgent first. Of like calls, only the most urgent need be tried.
  std::optional<Move> next_move() {
    Frame& frame = frames_.back();
    while (frame.next_candidate < candidates_.size()) {
      const auto tried =
          std::span(candidates_).first(frame.next_candidate).subspan(frame.first_candidate);
      const CallIndex call = candidates_[frame.next_candidate++];
      found_.steps += tried.size() / 32;
      const auto is_like = [&](CallIndex other) {
        return calls_[other].likeness == calls_[call].likeness;
      };
      if (std::ranges::none_of(tried, is_like)) return Move{call};
    }
    while (frame.next_group < groups_.size()) {
      Group& group = groups_[frame.next_group++];
      if (calls_[group.calls.front()].invoked > deadline()) break;
      if (group.used < group.calls.size() && calls_[group.calls[group.used]].invoked < deadline()) {
        return Move{group.calls[group.used], &group};
      }
    }
    return std::nullopt;
  }

  /// Whether the last move was an optional call without which this one would lead to the same.
  bool wastes_last_move(OperationId operation, std::uint64_t state) {
    if (frames_.back().made.group == nullptr) return false;
    semantics_.copy(path_.previous(), Path::scratch);
    return semantics_.apply(Path::scratch, operation) && semantics_.hash(Path::scratch) == state;
  }

  void try_move(Move move) {
    using enum Lookahead::Outlook;
    const OperationId operation = calls_[move.call].id;
    ++found_.steps;
    if (!path_.attempt(operation)) return;
    const std::uint64_t state = semantics_.hash(path_.next());
    if (wastes_last_move(operation, state)) return;
    make(move);
    const Lookahead::Outlook outlook =
        lookahead_ ? lookahead_->outlook(move.call, path_.next(), placed_, found_.steps) : open;
    const std::uint64_t position = base::scramble(placed_hash_ + (outlook == unseen ? 0 : state));
    if (outlook != doomed && memo_.add(position, used_, found_.steps)) {
      path_.advance(operation);
      open_frame({.made = move, .unseen = outlook == unseen});
    } else {
      undo(move);
    }
  }

  void make(Move move) {
    if (move.group == nullptr) {
      by_invocation_.take(move.call);
      by_return_.take(move.call);
      if (lookahead_) lookahead_->take(move.call);
      toggle(move);
    } else if (!search_.repeats_optional) {
      toggle(move);
      ++move.group->used;
    }
  }

  void undo(Move move) {
    if (move.group == nullptr) {
      by_invocation_.put_back(move.call);
      by_return_.put_back(move.call);
      if (lookahead_) lookahead_->put_back(move.call);
      toggle(move);
    } else if (!search_.repeats_optional) {
      SIMCHECK_ASSERT(move.group->used > 0);
      --move.group->used;
      toggle(move);
    }
  }

  void toggle(Move move) {
    placed_[move.call].flip();
    if (move.group == nullptr) {
      placed_hash_ ^= base::scramble(move.call + base::golden_gamma);
    } else {
      const std::size_t bit = move.group->first_bit + move.group->used;
      used_[bit / 64] ^= std::uint64_t{1} << (bit % 64);
    }
  }

  std::span<const Call> calls_;
  Semantics& semantics_;
  OrderSearch search_;
  Remaining by_invocation_;
  Remaining by_return_;
  std::optional<Lookahead> lookahead_;
  std::vector<Group> groups_;  // By the invocation of their first calls.

  std::vector<bool> placed_;
  std::uint64_t placed_hash_ = 0;    // Of the required calls.
  std::vector<std::uint64_t> used_;  // A bit for each optional call.
  Path path_;
  std::vector<Frame> frames_;
  std::vector<CallIndex> candidates_;  // Those of each frame in turn.
  Memo memo_{0};
  OrderFound found_;
};

}  // namespace

OrderFound find_order(std::span<const Call> calls, Semantics& semantics, OrderSearch search) {
  return DepthFirst(calls, semantics, search).run();
}

}  // namespace simcheck::detail::history
