#include <algorithm>
#include <atomic>
#include <cmath>
#include <new>

#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/properties/explore/distributed/exchange.hpp>
#include <simcheck/properties/explore/limits.hpp>
#include <simcheck/properties/explore/stateful/state_search.hpp>
#include <simcheck/properties/explore/stateful/witness.hpp>

// A pass goes in rounds, each of which takes some blocks from the frontier and has three phases:
//
//   1. Threads expand the blocks into candidates, and deal their fingerprints to shards.
//   2. Each shard inserts its fingerprints, block by block, so the first to find a state wins.
//   3. The winners join the frontier and the trail, again block by block.
//
// Nothing depends on which thread did what, so states are found in the very order that one thread
// would find them. Depth-first search is the same with one state to a round, taken from the back.
namespace simcheck::detail::explore::stateful {
namespace {

// A round has up to 16,384 states. That is enough work between two barriers to hide their cost, and
// few enough that the candidates stay in the processor's cache.
constexpr std::size_t round_blocks = 128;
constexpr std::size_t block_states = 128;

/// How far one process has got after a round.
struct RankProgress {
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  std::uint64_t depth = 0;
  std::uint64_t this_level = 0;  // States still to expand.
  std::uint64_t next_level = 0;
  bool cut = false;
  Limit limit = Limit::none;
  std::optional<Violation> violation;
  std::string refusal;
  SIMCHECK_FIELDS(states, transitions, depth, this_level, next_level, cut, limit, violation,
                  refusal)

  void add(const RankProgress& other) {
    states += other.states;
    transitions += other.transitions;
    depth = std::max(depth, other.depth);
    this_level += other.this_level;
    next_level += other.next_level;
    cut = cut || other.cut;
    limit = std::max(limit, other.limit);
    keep_shortest(violation, other.violation);
    if (refusal.empty()) refusal = other.refusal;
  }
};

std::size_t thread_count(const Problem& problem) {
  const ExploreOptions& options = problem.options;

  if (options.traversal == Traversal::depth) return 1;
  const std::size_t count =
      options.jobs != 0 ? options.jobs : base::available_cores() / problem.neighbours;
  // Every rank must deal fingerprints to the same shards.
  return std::ranges::min(
      distributed::gather_from_all(options.peers, std::clamp<std::size_t>(count, 1, round_blocks)));
}

class StateSearch {
 public:
  explicit StateSearch(const Problem& problem)
      : problem_(&problem),
        options_(&problem.options),
        peers_(options_->peers),
        rank_(peers_ != nullptr ? peers_->rank() : 0),
        ranks_(peers_ != nullptr ? peers_->size() : 1),
        shards_(thread_count(problem)),
        depth_first_(options_->traversal == Traversal::depth),
        limits_(problem),
        visited_(std::in_place, shards_, options_->exact),
        vertex_keys_(options_->exact),
        pool_(shards_) {
    if (peers_ != nullptr) exchange_.emplace(*peers_, shards_);
    // A depth-first path may be far longer than the failure at its end needs.
    max_depth_ = depth_first_ ? std::numeric_limits<std::uint64_t>::max() : problem.max_steps;
    max_depth_ = std::min(max_depth_, options_->max_depth.value_or(max_depth_));
  }

  ExploreReport run() {
    problem_->monitor().begin_search();
    add_starts();
    do {
      if (has_found_suspect()) return retrace_suspect();
      take_round();
    } while (goes_on());
    return report();
  }

 private:
  /// Every rank finds the same distinct starts. They become the first states of rank 0.
  void add_starts() {
    Visited distinct(1, options_->exact);
    for (std::size_t start = 0; start < problem_->starts.size(); ++start) {
      Expander expander(*problem_, start);
      const std::uint64_t fingerprint = expander.fingerprint();
      fields::Packer identity;
      if (options_->exact) Visited::append_identity(identity, expander.identity());
      const auto is_new_in = [&](Visited& table) {
        std::uint64_t answer = fingerprint;
        table.insert({&answer, 1}, identity.bytes());
        return answer != 0;
      };
      if (!is_new_in(distinct)) continue;
      if (rank_of(fingerprint, ranks_) == rank_) is_new_in(*visited_);
      starts_.push_back(start);
      if (rank_ != 0) continue;
      fields::Packer packer(peers_ != nullptr);
      expander.pack(packer);
      const auto end = static_cast<std::uint32_t>(packer.size());
      frontier_.pour(own_.states++, 0, packer.bytes(), {&end, 1}, depth_first_ ? 1 : block_states);
    }
    expanders_.emplace_back(*problem_, *visited_, vertex_keys_, shards_);
  }

  /// An earlier attempt died at some state. Once the trail leads there, the search has done its
  /// job.
  [[nodiscard]] bool has_found_suspect() const {
    const std::optional<StateId> suspect = problem_->monitor().suspect_state();
    return suspect && *suspect < own_.states;
  }

  ExploreReport retrace_suspect() {
    rerun_around(*problem_, path_to(problem_->monitor().suspect_state().value()));
    ExploreReport report{progress()};
    report.evidence.doubts.insert("the search died at a state from which no run does");
    return report;
  }

  void take_round() {
    // A rank in trouble still takes part in every exchange, or the others would wait for ever.
    guarded([this] { expand(); });
    if (exchange_) exchange_->send_fingerprints(round_);
    guarded([this] { insert(); });
    if (exchange_) exchange_->send_answers(round_);
    guarded([this] { keep_new_states(); });
  }

  template <class Phase>
  void guarded(const Phase& phase) {
    if (own_.limit != Limit::none || !own_.refusal.empty()) return;
    try {
      phase();
    } catch (const std::bad_alloc&) {
      own_.limit = Limit::machine;
    } catch (const base::UsageError& error) {
      own_.refusal = error.what();
    }
  }

  /// Calls `job(thread, i)` for each i below `count`. A thread gets its share in rising order.
  template <class Job>
  void share_out(std::size_t count, const Job& job) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&](std::size_t thread) {
      for (std::size_t i = next++; i < count; i = next++) job(thread, i);
    };
    if (shards_ == 1 || round_.size() <= 1) {
      work(0);
    } else {
      problem_->monitor().before_threads();
      pool_.run(work);
    }
  }

  void expand() {
    round_.clear();
    while (!frontier_.empty() && round_.size() < (depth_first_ ? 1 : round_blocks)) {
      if (batches_.size() == round_.size())
        batches_.emplace_back(ranks_ * shards_, peers_ != nullptr);
      Batch& batch = batches_[round_.size()];
      batch.restart(depth_first_ ? frontier_.pop_back() : frontier_.pop_front());
      round_.push_back(&batch);
    }
    while (round_.size() > 1 && expanders_.size() < shards_) {
      expanders_.emplace_back(*problem_, *visited_, vertex_keys_, shards_);
    }

    std::atomic<bool> late = false;
    share_out(round_.size(), [&](std::size_t thread, std::size_t i) {
      if (limits_.out_of_time()) {
        late = true;
      } else {
        expanders_[thread].expand(*round_[i], scope_of(round_[i]->block), thread);
      }
    });

    std::uint64_t candidates = 0;
    for (Batch* batch : round_) {
      candidates += batch->candidates.size();
      own_.transitions += batch->transitions;
      own_.cut = own_.cut || batch->cut;
      if (batch->violation) keep_shortest(own_.violation, batch->violation);
      waiting_.take(batch->waiting);
    }
    const std::uint64_t growth = visited_->growth_for(candidates);
    own_.limit = late ? Limit::time : limits_.reached(growth, waiting_.working_bytes());
  }

  [[nodiscard]] BlockExpander::Scope scope_of(const Block& block) const {
    if (all_.violation) return BlockExpander::Scope::endings;
    return block.depth < max_depth_ ? BlockExpander::Scope::everything
                                    : BlockExpander::Scope::last_level;
  }

  void insert() {
    share_out(shards_, [this](std::size_t /*thread*/, std::size_t shard) {
      const std::size_t owner = (rank_ * shards_) + shard;
      for (Batch* batch : round_)
        visited_->insert(batch->fingerprints[owner], batch->identities[owner].bytes());
      for (std::size_t rank = 0; exchange_ && rank < ranks_; ++rank) {
        visited_->insert(exchange_->received(rank, shard));
      }
    });
  }

  void keep_new_states() {
    share_out(round_.size(),
              [this](std::size_t /*thread*/, std::size_t i) { round_[i]->keep_new_states(); });
    for (const Batch* batch : round_) {
      if (batch->ends.empty()) continue;
      const Block& parents = batch->block;
      if (parents.depth >= max_depth_) {
        own_.cut = true;
        continue;
      }
      const StateId first = (StateId{rank_} << rank_shift) + own_.states;
      trail_.add(first, parents.first, batch->links.bytes());
      next_.pour(first, parents.depth + 1, batch->states.bytes(), batch->ends,
                 depth_first_ ? 1 : block_states);
      own_.states += batch->ends.size();
      own_.depth = std::max(own_.depth, parents.depth + 1);
    }
    while (depth_first_ && !next_.empty()) frontier_.push_back(next_.pop_back());
  }

  /// Every rank comes to the same decision.
  bool goes_on() {
    own_.this_level = frontier_.states();
    own_.next_level = next_.states();
    all_ = {};
    if (peers_ == nullptr) {
      all_ = own_;
    } else {
      for (const RankProgress& progress : distributed::gather_from_all(peers_, own_))
        all_.add(progress);
    }
    if (!all_.refusal.empty()) throw base::UsageError(all_.refusal);
    limits_.show(progress());
    const bool finds_shortest = !depth_first_ && !uses_stubborn_sets() &&
                                !problem_->has_final_properties() &&
                                !expanders_.front().expander().has_met_goals();
    problem_->monitor().note_progress(progress(), finds_shortest);

    if (all_.limit == Limit::none && all_.states > options_->max_states.value_or(all_.states)) {
      all_.limit = Limit::states;
    }
    if (all_.limit != Limit::none) return false;
    if (all_.violation) return !depth_first_ && all_.violation->branch && all_.this_level > 0;
    if (all_.this_level > 0) return true;
    if (all_.next_level == 0) return false;
    std::swap(frontier_, next_);
    if (exchange_) exchange_->balance(frontier_);
    return true;
  }

  /// They can put a step off, so that a failure is found by a longer way. A cluster's reduction
  /// never does.
  [[nodiscard]] bool uses_stubborn_sets() const {
    return options_->partial_order && !problem_->interned;
  }

  [[nodiscard]] Progress progress() const {
    return {all_.states, all_.transitions, all_.depth, all_.this_level + all_.next_level};
  }

  ExploreReport report() {
    ExploreReport report{progress()};
    Evidence evidence;
    for (BlockExpander& each : expanders_) evidence.add(each.expander().take_evidence());
    for (const Evidence& part : distributed::gather_from_all(peers_, evidence))
      report.evidence.add(part);
    if (options_->audited) visited_->verify();
    expanders_.clear();
    batches_.clear();
    visited_.reset();
    frontier_ = next_ = {};

    if (!options_->exact) {
      const auto states = static_cast<double>(report.states);
      const double pairs = states * (states - 1) / 2;
      report.collision_odds = -std::expm1(-std::ldexp(pairs, -options_->fingerprint_bits));
    }
    if (all_.limit == Limit::states) {
      const std::uint64_t excess = report.states - *options_->max_states;
      report.states -= excess;
      report.frontier -= std::min(report.frontier, excess);
    }
    if (all_.limit != Limit::none) report.evidence.doubts.insert(limits_.explain(all_.limit));
    if (all_.cut) report.evidence.doubts.insert(depth_doubt(*problem_));

    if (all_.violation) {
      report_violation(report, *all_.violation);
    } else {
      report_cycle(report);
    }
    return report;
  }

  void report_violation(ExploreReport& report, const Violation& violation) {
    Path path = path_to(violation.state);
    if (violation.branch) path.branches.push_back(*violation.branch);
    report.verdict = verdict::Verdict::failed;
    const bool level_done = !violation.branch || all_.limit == Limit::none;
    report.shortest = !depth_first_ && !uses_stubborn_sets() && level_done;
    if (rank_ != 0 || too_long(report, path.branches.size(), violation.failure.property)) return;
    run::Record record = record_of_path(*problem_, path);
    record.failure = violation.failure;
    report.finding = confirm(*problem_, std::move(record));

    // Now that the search has given its memory back, a model that only lacked some does not fail.
    if (report.finding->nondeterministic && violation.failure.site == "std::bad_alloc") {
      report.finding.reset();
      report.verdict = verdict::Verdict::inconclusive;
      report.shortest = false;
      report.evidence.doubts.insert(limits_.explain(Limit::machine));
    }
  }

  void report_cycle(ExploreReport& report) {
    if (exchange_) exchange_->collect(waiting_);
    std::optional<Lasso> lasso;
    try {
      lasso = find_fair_cycle(waiting_);
    } catch (const std::bad_alloc&) {
      report.evidence.doubts.insert("there was no memory left to look for cycles");
    }
    const std::optional<StateId> own = lasso ? std::optional(lasso->start) : std::nullopt;
    const std::optional<StateId> start = distributed::gather_from_all(peers_, own).front();
    if (!start) return;
    const Path path = path_to(*start);
    report.verdict = verdict::Verdict::failed;
    if (rank_ != 0) return;
    report.finding =
        confirm(*problem_, record_of_lasso(*problem_, path, lasso->cycle, vertex_keys_));
  }

  bool too_long(ExploreReport& report, std::uint64_t steps, std::string_view property) const {
    if (steps <= problem_->max_steps) return false;
    report.warnings.push_back(
        fmt::format("{} fails after {} steps, which is more than the model's max_steps, {}",
                    property, steps, problem_->max_steps));
    return true;
  }

  /// Each link is known to the rank that found its state.
  [[nodiscard]] Path path_to(StateId state) const {
    std::vector<Branch> branches;
    while (state >= starts_.size()) {
      const std::size_t finder = state >> rank_shift;
      const TrailLink own = finder == rank_ ? trail_.link_to(state) : TrailLink();
      const TrailLink link = distributed::gather_from_all(peers_, own)[finder];
      branches.push_back(link.branch);
      state = link.parent;
    }
    std::ranges::reverse(branches);
    return {starts_[state], std::move(branches)};
  }

  const Problem* problem_;
  const ExploreOptions* options_;
  ranks::Ranks* peers_;
  std::size_t rank_;
  std::size_t ranks_;
  std::size_t shards_;  // One for each thread.
  bool depth_first_;
  std::uint64_t max_depth_ = 0;
  Limits limits_;

  std::vector<std::size_t>
      starts_;  // For each of the first states, which start of the problem it is.
  std::optional<Visited> visited_;
  VertexKeys vertex_keys_;
  Trail trail_;
  Frontier frontier_;
  Frontier next_;
  WaitingGraph waiting_;
  RankProgress own_;
  RankProgress all_;

  std::deque<BlockExpander> expanders_;
  std::deque<Batch> batches_;
  std::vector<Batch*> round_;
  std::optional<distributed::Exchange> exchange_;
  base::ThreadPool pool_;
};

}  // namespace

ExploreReport search_once(const Problem& problem) { return StateSearch(problem).run(); }

}  // namespace simcheck::detail::explore::stateful
