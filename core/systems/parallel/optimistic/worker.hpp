#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <stdexcept>
#include <vector>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/parallel/optimistic/exchange.hpp>
#include <simcheck/core/systems/parallel/optimistic/partition.hpp>
#include <simcheck/core/systems/parallel/optimistic/throttle.hpp>
#include <simcheck/core/systems/parallel/population.hpp>

namespace simcheck::detail::parallel::optimistic {

/// One thread's part of Time Warp. It delivers its own actors' messages, the earliest first,
/// without waiting to learn of earlier ones, and logs how to undo each event until global time
/// passes it.
///
/// It has five moves: `advance`, `post`, `collect`, `report` and `commit`. Any order of any
/// workers' moves gives the sequential result, so threads can make them, and so can a search. The
/// Transport is an Exchange, or something that wraps one.
template <class U, class Transport = Exchange<U>>
class alignas(unshared_alignment) OptimisticWorker {
 public:
  /// Takes its share of the initial. `universe` and `transport` must outlive it.
  OptimisticWorker(const U& universe, InitialState<U>& initial, const UniverseOptions& options,
                   Transport& transport, unsigned index)
      : universe_(&universe),
        transport_(&transport),
        index_(index),
        partition_(initial.limits.founders, transport.workers()),
        population_(initial, partition_.first_founder(index), partition_.first_founder(index + 1),
                    options.keep_history),
        outboxes_(transport.workers()),
        throttle_(options.optimism) {
    effects_.limits = initial.limits;
    effects_.keeps_outputs = options.on_output != nullptr;
    for (Message<U>& message : initial.messages) {
      if (partition_.owner(message.receiver) == index) pending_.add(std::move(message));
    }
  }

  OptimisticWorker(const OptimisticWorker&) = delete;
  OptimisticWorker& operator=(const OptimisticWorker&) = delete;
  ~OptimisticWorker() = default;

  [[nodiscard]] bool finished() const { return committed_.last; }
  [[nodiscard]] std::size_t batch() const { return throttle_.batch(); }
  [[nodiscard]] const Speculation& speculation() const { return speculation_; }
  [[nodiscard]] Stamp committed_bound() const { return committed_.bound; }
  [[nodiscard]] Stamp earliest_waiting() const {
    return pending_.empty() ? Stamp::never() : pending_.top().stamp;
  }

  [[nodiscard]] bool can_advance() const {
    if (pending_.empty()) return false;
    const Stamp& next = pending_.top().stamp;
    if (!failures_.empty() && next > failures_.begin()->first) return false;
    return log_.size() < throttle_.window() || next <= latest_run_;
  }

  /// Deals with the earliest message.
  void advance() {
    SIMCHECK_ASSERT(!pending_.empty());
    if (pending_.top().purpose == Purpose::cancel) [[unlikely]] {
      annihilate();
    } else if (log_.size() >= throttle_.capacity()) [[unlikely]] {
      // Events far ahead fill the log, and would keep out those that global time is waiting for.
      ++speculation_.rollbacks;
      undo_all_from(earliest_waiting());
    } else {
      run_event();
    }
  }

  [[nodiscard]] bool can_post() const {
    return std::ranges::any_of(outboxes_, [](const auto& outbox) { return !outbox.empty(); });
  }

  /// Hands over the messages for other workers' actors.
  void post() {
    for (unsigned worker = 0; worker < outboxes_.size(); ++worker) {
      if (!outboxes_[worker].empty()) transport_->post(worker, outboxes_[worker]);
    }
  }

  [[nodiscard]] bool has_mail() const { return transport_->has_mail(index_); }
  [[nodiscard]] bool can_see_new_round() const { return transport_->open_round() > round_seen_; }

  /// Takes the messages that others have posted.
  void collect() {
    round_seen_ = transport_->open_round();
    transport_->collect(index_, inbox_);
    for (Message<U>& message : inbox_) accept(pending_.blank() = std::move(message));
    inbox_.clear();
  }

  [[nodiscard]] bool can_report() const { return round_seen_ > round_reported_; }

  /// Takes part in the round of global time that was open at `collect`.
  void report() {
    SIMCHECK_ASSERT(can_report());
    post();
    round_reported_ = round_seen_;
    transport_->report({earliest_waiting(), std::exchange(earliest_posted_, Stamp::never()),
                        failures_.empty() ? Stamp::never() : failures_.begin()->first});
  }

  [[nodiscard]] bool can_commit() const { return transport_->open_round() > committed_.round + 1; }

  /// Releases the output, and frees the history, of the events that global time has passed.
  void commit() {
    committed_ = transport_->commitment();
    speculation_.most_uncommitted =
        std::max<std::uint64_t>(speculation_.most_uncommitted, log_.size());
    if (finished()) undo_all_from(committed_.bound);

    OutputMerger::Batch outputs;
    std::erase_if(log_, [&](Entry* entry) {
      const bool is_final = entry->message->stamp < committed_.bound;
      if (is_final) commit_event(*entry, outputs);
      return is_final;
    });
    transport_->release(index_, committed_.bound, outputs);
    throttle_.adapt(events_run_, speculation_.events_undone);
    if (cancellations_ > (2 * throttle_.capacity()) + (pending_.size() / 4)) purge();
  }

  void add_to(UniverseOutcome<U>& outcome) && {
    SIMCHECK_ASSERT(finished());
    std::move(population_).add_to(outcome);
    if (!failures_.empty()) outcome.failure = failures_.begin()->second;
    Speculation& total = outcome.speculation;
    total.rollbacks += speculation_.rollbacks;
    total.events_undone += speculation_.events_undone;
    total.most_uncommitted = std::max(total.most_uncommitted, speculation_.most_uncommitted);
  }

 private:
  struct Entry;

  struct Slot : LogicalProcess<U> {
    Entry* latest = nullptr;  // Meaningful while any of its events is uncommitted.
    std::size_t uncommitted = 0;
    Instant latest_time;  // No earlier than that event. Most messages are later still.
  };

  /// An uncommitted event, and what it takes to undo it.
  struct Entry {
    Message<U>* message = nullptr;
    Slot* slot = nullptr;
    Entry* previous = nullptr;  // Of the same actor.
    ActorProgress progress;     // Before the event.
    bool changed = false;
    std::vector<MessageHeader> sent;
    Notes notes;
    std::optional<typename U::Actor> before;  // If the event changed the state.
    std::optional<typename U::Actor> after;   // If it did, and the history is kept.
  };

  void run_event() {
    if (spare_.empty()) spare_.push_back(&entries_.emplace_back());
    Entry& entry = *spare_.back();
    spare_.pop_back();
    entry.message = &pending_.take();
    const Message<U>& message = *entry.message;

    Slot& slot = population_[message.receiver];
    if (message.stamp.time <= slot.latest_time) [[unlikely]] {
      roll_back(slot, message.stamp.successor());
    }
    entry.slot = &slot;
    entry.previous = std::exchange(slot.latest, &entry);
    entry.progress = slot.progress;
    entry.changed = false;
    slot.latest_time = message.stamp.time;
    ++slot.uncommitted;
    log_.push_back(&entry);
    if (latest_run_ < message.stamp) latest_run_ = message.stamp;
    ++events_run_;

    // A message to an actor that is not there is logged too: its creation may be late.
    if (!takes_effect(message, slot)) return;
    deliver<U>(*universe_, message, slot, effects_, &judgement_, &entry.before);
    keep_effects(entry);
  }

  void keep_effects(Entry& entry) {
    entry.changed = effects_.changed;
    if (entry.changed && population_.keeps_history()) entry.after = entry.slot->state;
    if (!effects_.notes.empty()) std::swap(entry.notes, effects_.notes);
    if (judgement_.failure) [[unlikely]] {
      failures_.emplace(entry.message->stamp, *std::exchange(judgement_.failure, std::nullopt));
    }
    for (Message<U>* sent : effects_.messages) {
      if (sent->stamp.time <= effects_.limits.horizon) {
        sent->serial = ++serial_;
        entry.sent.push_back(*sent);
        route(*sent);
      } else {
        pending_.discard(*sent);
      }
    }
  }

  void route(Message<U>& message) {
    const unsigned owner = partition_.owner(message.receiver);
    if (owner == index_) return accept(message);
    earliest_posted_ = std::min(earliest_posted_, message.stamp);
    outboxes_[owner].push_back(std::move(message));
    pending_.discard(message);
  }

  void accept(Message<U>& message) {
    if (message.purpose == Purpose::cancel) ++cancellations_;
    pending_.enter(message);
  }

  /// A cancellation waits among the messages, so nothing has to be searched for. When its turn
  /// comes, its message is either the next, or has been delivered and is the next after a rollback.
  [[gnu::noinline]] void annihilate() {
    Message<U>& cancellation = pending_.take();
    --cancellations_;
    const auto is_next = [&] { return !pending_.empty() && cancellation.cancels(pending_.top()); };
    if (!is_next()) {
      Slot& slot = population_[cancellation.receiver];
      roll_back(slot, cancellation.stamp);
      forget_if_idle(cancellation.receiver, slot);
    }
    if (!is_next()) throw std::logic_error("simcheck: a committed event was cancelled");
    pending_.discard(pending_.take());
    pending_.discard(cancellation);
  }

  /// Annihilates pairs ahead of their turn, lest those far in the future pile up.
  [[gnu::noinline]] void purge() {
    std::vector<Message<U>*> kept;
    while (!pending_.empty()) {
      Message<U>& message = pending_.take();
      if (!pending_.empty() && message.cancels(pending_.top())) {
        pending_.discard(pending_.take());
        pending_.discard(message);
        --cancellations_;
      } else {
        kept.push_back(&message);
      }
    }
    for (Message<U>* message : kept) pending_.enter(*message);
  }

  /// Undoes one actor's events from `stamp` on.
  [[gnu::noinline]] void roll_back(Slot& slot, Stamp stamp) {
    const auto is_ahead = [&] {
      return slot.uncommitted > 0 && slot.latest->message->stamp >= stamp;
    };
    if (is_ahead()) ++speculation_.rollbacks;
    while (is_ahead()) {
      log_.erase(std::next(std::find(log_.rbegin(), log_.rend(), slot.latest)).base());
      undo(*slot.latest);
    }
  }

  /// Undoes every actor's events from `stamp` on.
  [[gnu::noinline]] void undo_all_from(Stamp stamp) {
    latest_run_ = {};
    for (auto place = log_.rbegin(); place != log_.rend(); ++place) {
      Entry& entry = **place;
      const ActorId actor = entry.message->receiver;
      if (entry.message->stamp < stamp) {
        latest_run_ = std::max(latest_run_, entry.message->stamp);
      } else {
        undo(entry);
        forget_if_idle(actor, *entry.slot);
        *place = nullptr;
      }
    }
    std::erase(log_, nullptr);
  }

  /// Undoes the latest event of an actor. The caller takes it out of the log.
  void undo(Entry& entry) {
    Slot& slot = *entry.slot;
    SIMCHECK_ASSERT(slot.latest == &entry);
    if (entry.changed) slot.state = std::move(entry.before);
    slot.progress = entry.progress;
    slot.latest = entry.previous;
    failures_.erase(entry.message->stamp);
    for (MessageHeader cancellation : entry.sent) {
      cancellation.purpose = Purpose::cancel;
      route(pending_.blank() = {cancellation, {}, nullptr});
    }
    pending_.enter(*entry.message);
    ++speculation_.events_undone;
    recycle(entry);
  }

  void commit_event(Entry& entry, OutputMerger::Batch& outputs) {
    Message<U>& message = *entry.message;
    if (entry.changed && population_.keeps_history()) {
      population_.record(message.receiver, message.stamp.time, std::move(entry.after));
    }
    population_.count(entry.notes);
    for (Output& output : entry.notes.outputs) outputs.emplace(message.stamp, std::move(output));
    recycle(entry);
    forget_if_idle(message.receiver, *entry.slot);
    pending_.discard(message);
  }

  void recycle(Entry& entry) {
    --entry.slot->uncommitted;
    entry.sent.clear();
    entry.notes.clear();
    entry.before.reset();
    if (population_.keeps_history()) entry.after.reset();
    spare_.push_back(&entry);
  }

  void forget_if_idle(ActorId actor, const Slot& slot) {
    if (slot.uncommitted == 0) population_.forget_if_gone(actor, slot);
  }

  const U* universe_;
  Transport* transport_;
  unsigned index_;
  Partition partition_;
  Population<U, Slot> population_;

  Effects<U> effects_;
  PendingMessages<U>& pending_ = effects_.pending;
  std::size_t cancellations_ = 0;  // Among the pending.
  std::vector<Message<U>> inbox_;
  std::vector<std::vector<Message<U>>> outboxes_;
  std::uint64_t serial_ = 0;

  std::deque<Entry> entries_;
  std::vector<Entry*> spare_;
  std::vector<Entry*> log_;  // In the order in which they ran.
  Stamp latest_run_;         // No earlier than any of them.
  std::map<Stamp, model::Failure> failures_;

  model::Tally ignored_;
  model::Judgement judgement_{ignored_};

  Stamp earliest_posted_ = Stamp::never();
  std::uint64_t round_seen_ = 0;
  std::uint64_t round_reported_ = 0;
  Commitment committed_;

  Throttle throttle_;
  std::uint64_t events_run_ = 0;
  Speculation speculation_;
};

}  // namespace simcheck::detail::parallel::optimistic
