#include <fmt/ranges.h>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/queueing/engine/regions.hpp>
#include <simcheck/core/systems/queueing/engine/servers.hpp>
#include <simcheck/core/systems/queueing/engine/signal_targets.hpp>
#include <simcheck/core/systems/queueing/engine/station.hpp>

namespace simcheck::queueing::detail::engine {

std::unique_ptr<Discipline> make_discipline(Station& station) {
  const Scheduling scheduling = station.node().scheduling;
  if (scheduling == Scheduling::polling) return disciplines::make_polling(station);
  if (scheduling == Scheduling::pas) return disciplines::make_pass_and_swap(station);
  if (scheduling == Scheduling::fb || scheduling == Scheduling::lrpt)
    return disciplines::make_levelling(station);
  return shares(scheduling) ? disciplines::make_sharing(station)
                            : disciplines::make_buffered(station);
}

Station::Station(Simulation& simulation, std::size_t index, DisciplineMaker make)
    : Element(simulation, index),
      classes_(classes()),
      follows_jmt_(simulation.layout().follows_jmt()),
      sends_in_turn_(simulation.layout().blocks_senders() && node().scheduling == Scheduling::inf),
      varies_speed_(node().up_time || !node().load_dependence.empty() ||
                    !node().class_dependence.entries.empty()),
      completion_(timer_for(*this, EventKind::complete)) {
  const Layout& layout = simulation.layout();
  bool powers_down = false;
  for (std::size_t r = 0; r < classes(); ++r) {
    const Visit& visit = node().visits[r];
    ClassState& state = classes_[r];
    state.is_signal = is_signal(layout.classes()[r]);
    if (state.is_signal)
      state.removals = sampler(layout.classes()[r].removal_batch, r, Purpose::removal);
    if (!layout.serves(index, r)) continue;
    visitors_.push_back(static_cast<std::uint16_t>(r));
    state.capacity = visit.capacity;
    state.may_balk = !visit.balking.empty();
    state.picks_early = layout.picks_early(index, r);
    state.service = sampler(visit.time, r, Purpose::service);
    state.patience = sampler(visit.patience, r, Purpose::patience);
    state.retrial = sampler(visit.retrial, r, Purpose::retrial);
    if (state.may_balk) state.balking = simulation.stream(index, r, Purpose::balking);
    powers_down = powers_down || visit.delay_off;
  }
  if (powers_down) power_ = std::make_unique<Power>(*this);
  if (node().up_time) breakdowns_ = std::make_unique<Breakdowns>(*this);
  if (layout.gets_signals(index)) {
    signal_targets_ =
        std::make_unique<SignalTargets>(classes(), simulation.stream(index, 0, Purpose::removal));
  }
  discipline_ = make(*this);
}

Station::~Station() = default;

void Station::connect() {
  Element::connect();
  for (const std::size_t r : visitors_) {
    const Visit& visit = node().visits[r];
    for (const Link& link : visit.links) {
      if (simulation().layout().rule_along(visit, link) != WhenFull::block_before_service) continue;
      static_cast<Station&>(simulation().element(link.node)).watchers_.push_back(this);
    }
  }
}

void Station::start() {
  if (breakdowns_) breakdowns_->start();
  simulation().touch(*this);
}

void Station::enter(Job& job) {
  simulation().release(job, regions());
  // A server that has just fallen free takes a waiting job before the newcomer is seen.
  const bool is_seen_first = follows_jmt_ && returns_before_dispatch(job);
  if (touched && !is_seen_first) discipline_->dispatch();
  simulation().touch(*this);
  count(job);
  occupy(job.job_class, 1);
  job.arrival = simulation().ticket();
  job.size = Job::undrawn;
  job.link = Job::unpicked;
  job.state = JobState::waiting;
  if (signal_targets_) signal_targets_->add(job);
  if (power_) power_->note_arrival(job);
  simulation().notify(Happening::enter, *this, &job);
  // Such a job finds its old server still taken, and so joins the line.
  if (is_seen_first) ++held_;
  discipline_->add(job);
  if (is_seen_first) --held_;
  if (job.state == JobState::waiting && classes_[job.job_class].patience) start_patience(job);
}

// JMT frees a server only when the next node has acknowledged the job. A job that comes straight
// back, or through one node that takes no time, is in the line by then and competes for the server.
bool Station::returns_before_dispatch(const Job& job) const {
  return &job == leaving_ && simulation().moves() <= 2 && node().scheduling < Scheduling::inf &&
         free_servers() > 0;
}

void Station::take_out(Job& job) {
  simulation().touch(*this);
  simulation().cancel(job.timer);
  discipline_->remove(job);
  if (signal_targets_) signal_targets_->remove(job);
  if (job.state == JobState::in_service) {
    --in_service_;
    if (power_) power_->note_departure(job);
  }
  job.state = JobState::moving;
  occupy(job.job_class, -1);
  uncount(job);
}

void Station::occupy(std::size_t job_class, int change) {
  occupancy_ += static_cast<std::size_t>(change);
  classes_[job_class].occupancy += static_cast<std::size_t>(change);
  if (!watchers_.empty()) [[unlikely]] {
    touch_watchers();
  }
}

void Station::touch_watchers() {
  for (Station* watcher : watchers_) simulation().touch(*watcher);
}

void Station::set_state(Job& job, JobState state) {
  if (signal_targets_) signal_targets_->remove(job);
  job.state = state;
  if (signal_targets_) signal_targets_->add(job);
}

void Station::begin_service(Job& job) {
  simulation().cancel(job.timer);
  set_state(job, JobState::in_service);
  ++in_service_;
  job.start = simulation().ticket();
  if (classes_[job.job_class].picks_early && job.link == Job::unpicked) {
    job.link = static_cast<std::uint32_t>(pick_link(job));
  }
  simulation().notify(Happening::start, *this, &job);
}

void Station::suspend_service(Job& job) {
  set_state(job, JobState::waiting);
  --in_service_;
  if (follows_jmt_) start_patience(job);
  simulation().notify(Happening::preempt, *this, &job);
}

void Station::on_timer(Timer& timer) {
  if (timer.kind == EventKind::complete) {
    simulation().touch(*this);
    if (Job* job = discipline_->finish(timer.job)) complete(*job);
  } else if (timer.kind == EventKind::move) {
    send_on(*timer.job);
  } else if (timer.kind == EventKind::retry) {
    meter(timer.job->job_class).orbit.add(now(), -1);
    offer(*timer.job);
  } else {
    renege(*timer.job);
  }
}

void Station::complete(Job& job) {
  Meter& measured = meter(job.job_class);
  ++measured.completions;
  simulation().count_completion();
  simulation().notify(Happening::complete, *this, &job);
  take_out(job);
  ++freed_servers_;
  if (sends_in_turn_ && is_held_up()) [[unlikely]] {
    const double arrived = job.arrived;
    hold_up(job);
    job.arrived = arrived;  // Its visit goes on.
    return;
  }
  measured.add_visit(now() - job.arrived);
  job.origin = this;
  job.origin_class = job.job_class;
  if (simulation().slot() == 0) {
    send_on(job);
    return;
  }
  if (can_be_blocked(job.job_class)) hold(job);
  job.timer = timer_for(*this, EventKind::move, &job);
  simulation().schedule(job.timer, 0);
}

void Station::send_on(Job& job) {
  if (job.holds_server) let_go(job);
  if (sends_in_turn_) job.sender = this;
  leaving_ = &job;
  simulation().move(job, follow(job, job.link == Job::unpicked ? pick_link(job) : job.link));
  leaving_ = nullptr;
}

bool Station::can_be_blocked(std::size_t job_class) const {
  const Layout& layout = simulation().layout();
  const Visit& visit = node().visits[job_class];
  return layout.has_blocking() && std::ranges::any_of(visit.links, [&](const Link& link) {
           const Node& next = layout.nodes()[link.node];
           const bool leads_further = !is_station(next) && next.kind != NodeKind::sink;
           return leads_further || is_blocking(layout.rule_along(visit, link));
         });
}

void Station::hold(Job& job) {
  SIMCHECK_ASSERT(!job.holds_server && job.origin == this);
  job.holds_server = true;
  --freed_servers_;
  ++held_;
  occupy(job.origin_class, 1);
  meter(job.origin_class).blocked.add(now(), 1);
}

void Station::let_go(Job& job) {
  SIMCHECK_ASSERT(job.holds_server && held_ > 0);
  job.holds_server = false;
  ++freed_servers_;
  --held_;
  occupy(job.origin_class, -1);
  meter(job.origin_class).blocked.add(now(), -1);
  simulation().touch(*this);
}

void Station::settle() {
  while (Job* job = sends_in_turn_ ? next_held_up() : nullptr) {
    meter(job->job_class).add_visit(now() - job->arrived);
    send_on(*job);
  }
  if (power_) powerless_ = power_->powerless();
  discipline_->dispatch();
  if (waiting_outside_ > 0) admit_blocked_jobs();
  freed_servers_ = 0;
  if (power_) {
    power_->settle_with(free_servers(), occupancy_ - held_ - in_service_);
    powerless_ = power_->powerless();
  }
  if (varies_speed_) update_speeds();
  const Due due = discipline_->plan();
  completion_.job = due.job;
  simulation().schedule_at(completion_, std::max(due.time, now()),
                           due.job != nullptr ? due.job->start : 0);
}

bool Station::is_down() const { return breakdowns_ && breakdowns_->is_down(); }

double Station::speed_with(std::size_t jobs, std::size_t job_class, bool down) const {
  const std::vector<double>& by_load = node().load_dependence;
  const double speed =
      by_load.empty() ? 1 : by_load[std::clamp<std::size_t>(jobs, 1, by_load.size()) - 1];
  return down ? speed * simulation().layout().speed_while_down(index(), job_class) : speed;
}

void Station::update_speeds() {
  for (const std::size_t r : visitors_) classes_[r].speed = speed_with(occupancy_, r, is_down());
  if (node().class_dependence.entries.empty() || occupancy_ == 0) return;
  std::vector<std::size_t> counts;
  counts.reserve(classes_.size());
  for (const ClassState& state : classes_) counts.push_back(state.occupancy);
  const std::vector<double>& factors = look_up(node().class_dependence, std::move(counts));
  for (const std::size_t r : visitors_) classes_[r].speed *= factors[r];
}

const std::vector<double>& Station::look_up(const CountTable& table,
                                            std::vector<std::size_t> counts) const {
  for (std::size_t r = 0; r < table.cutoffs.size(); ++r)
    counts[r] = std::min(counts[r], table.cutoffs[r]);
  const auto entry = table.entries.find(counts);
  if (entry == table.entries.end()) {
    fail(fmt::format("its table of rates has no entry for the counts {}", fmt::join(counts, ",")));
  }
  return entry->second;
}

std::size_t Station::early_links(std::size_t job_class) const {
  return classes_[job_class].picks_early ? node().visits[job_class].links.size() : 1;
}

bool Station::leads_to_full_station(std::size_t job_class, std::size_t link) const {
  const Visit& visit = node().visits[job_class];
  const Link& out = visit.links[link];
  // A job that comes straight back needs no more room than it frees.
  if (out.node == index()) return false;
  return simulation().layout().rule_along(visit, out) == WhenFull::block_before_service &&
         !static_cast<Station&>(simulation().element(out.node)).has_room(out.job_class);
}

}  // namespace simcheck::queueing::detail::engine
