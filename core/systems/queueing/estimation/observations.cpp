#include <cmath>
#include <span>

#include <simcheck/core/systems/queueing/estimation/observations.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail::estimation {
namespace {

Estimate per_server(Estimate estimate, const Node& node) {
  const auto servers = static_cast<double>(node.servers == unlimited ? 1 : node.servers);
  return {estimate.mean / servers, estimate.half_width / servers};
}

/// A token does not remember when it entered the network, so neither does a job made from one.
bool tokens_become_jobs(const Layout& layout) {
  for (const Node& node : layout.nodes()) {
    for (const Mode& mode : node.modes) {
      for (const Arc& arc : mode.outputs) {
        if (layout.nodes()[arc.node].kind != NodeKind::place) return true;
      }
    }
  }
  return false;
}

}  // namespace

std::uint64_t Shortfall::applied_to(std::uint64_t completions) const {
  const double wanted = std::clamp(1.5 * factor * static_cast<double>(completions), 1.0, 1e18);
  const double unit = std::pow(10, std::floor(std::log10(wanted)));
  return static_cast<std::uint64_t>(std::ceil(wanted / unit) * unit);
}

Observations::Observations(const engine::Simulation& simulation, const Options& options)
    : simulation_(&simulation), options_(&options), taken_(1) {
  const Layout& layout = simulation.layout();
  for (std::size_t node = 0; node < layout.nodes().size(); ++node) {
    const bool holds_jobs = is_station(layout.nodes()[node]);
    NodeTracks tracks{.sum = {&simulation.element(node)}};
    for (std::size_t r = 0; r < layout.classes().size(); ++r) {
      const bool passes = (layout.arrives(node, r) | layout.leaves(node, r)) != 0;
      if (holds_jobs ? layout.serves(node, r) : passes)
        tracks.classes.push_back({&simulation.element(node), r});
    }
    rows_ += tracks.classes.size();
    if (!tracks.classes.empty()) nodes_.push_back(std::move(tracks));
  }
  for (const BusyPeriod& period : options.busy_periods) busy_tracks_.push_back({&period});
}

// Two million observations of rows take about 100 MB at worst. With fewer than 200 of each row,
// cutting off the warm-up could leave too few for an interval.
std::uint64_t Observations::wanted() const {
  return std::clamp<std::uint64_t>(2'000'000 / std::max<std::size_t>(rows_, 1), 200, 1000);
}

void Observations::forget_every_other() {
  const std::size_t last = taken_ - 1;
  for (Series* series : {&times_, &all_jobs_, &open_jobs_, &entries_}) series->keep_even(last);
  for (NodeTracks& node : nodes_) {
    for (Series& series : node.sum.totals) series.keep_even(last);
    for (Track& track : node.classes) {
      for (Series& series : track.totals) series.keep_even(last);
    }
  }
  for (BusyTrack& track : busy_tracks_) {
    track.lengths.keep_even(last);
    track.counts.keep_even(last);
  }
  taken_ = (last / 2) + 1;
}

void Observations::take(double time) {
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  double all_jobs = 0;
  double open_jobs = 0;
  double entries = 0;
  for (NodeTracks& node : nodes_) {
    const NodeKind kind = node.sum.element->node().kind;
    std::array<double, total_count> sums{};
    for (Track& track : node.classes) {
      const engine::Meter& meter = track.element->meter(track.job_class);
      const std::array<double, total_count> totals = {
          meter.jobs.area(time),    meter.busy.area(time),    meter.orbit.area(time),
          meter.outside.area(time), meter.blocked.area(time), real(meter.arrivals),
          real(meter.completions),  real(meter.visits),       meter.response,
          real(meter.dropped),      real(meter.balked),       real(meter.reneged),
          real(meter.removed),      real(meter.hits)};
      for (std::size_t i = 0; i < total_count; ++i) {
        track.totals[i].record(taken_, totals[i]);
        sums[i] += totals[i];
      }
      const double present = totals[jobs] + totals[orbit] + totals[outside];
      const bool is_open = simulation_->layout().classes()[track.job_class].kind == ClassKind::open;
      all_jobs += present;
      if (is_open && kind != NodeKind::place) open_jobs += present;
    }
    if (kind == NodeKind::source) entries += sums[completions];
    for (std::size_t i = 0; i < total_count && node.classes.size() > 1; ++i)
      node.sum.totals[i].record(taken_, sums[i]);
  }
  times_.record(taken_, time);
  all_jobs_.record(taken_, all_jobs);
  open_jobs_.record(taken_, open_jobs);
  entries_.record(taken_, entries);
  for (BusyTrack& track : busy_tracks_) {
    track.lengths.record(taken_, track.length);
    track.counts.record(taken_, track.count);
  }
  ++taken_;
}

void Observations::follow_busy_periods() {
  for (BusyTrack& track : busy_tracks_) {
    double present = 0;
    for (const std::size_t node : track.period->nodes) {
      const engine::Element& element = simulation_->element(node);
      for (std::size_t r = 0; r < element.classes(); ++r) {
        if (track.period->job_class.value_or(r) == r) present += element.meter(r).jobs.value();
      }
    }
    const bool is_busy = present >= static_cast<double>(track.period->order);
    if (is_busy && !track.since) track.since = simulation_->now();
    if (!is_busy && track.since) {
      track.length += simulation_->now() - *track.since;
      ++track.count;
      track.since.reset();
    }
  }
}

// An interval that took no time repeats its neighbour.
std::vector<double> Observations::averages(const Series& integral) const {
  std::vector<double> values;
  for (std::size_t i = 1; i < taken_; ++i) {
    const double elapsed = times_.between(i - 1, i);
    if (elapsed > 0) {
      values.resize(i, integral.between(i - 1, i) / elapsed);
    } else if (!values.empty()) {
      values.push_back(values.back());
    }
  }
  values.resize(taken_ - 1);
  return values;
}

std::vector<double> Observations::jobs_over_time(const Track& track) const {
  return averages(track.totals[jobs]);
}

std::size_t Observations::warm_up() const {
  const std::vector<double> in_all = averages(all_jobs_);
  if (!is_constant(in_all)) return warm_up_of(in_all);
  std::size_t cut = 0;
  for (const NodeTracks& node : nodes_) {
    for (const Track& track : node.classes) cut = std::max(cut, warm_up_of(jobs_over_time(track)));
  }
  return cut;
}

Row Observations::row_of(const Track& track, const Window& window) const {
  const Node& node = track.element->node();
  const auto& totals = track.totals;
  Row row{.node = node.name, .kind = node.kind};

  const Total in_use = node.servers == unlimited ? jobs : busy;
  const auto rate = [&](Total total, const Window& over) {
    return ratio_of(totals[total], times_, over);
  };
  row[Metric::queue_length] = rate(jobs, window);
  row[Metric::utilisation] = per_server(rate(in_use, window), node);
  row[Metric::throughput] = rate(completions, window);
  row[Metric::arrival_rate] = rate(arrivals, window);
  row[Metric::drop_rate] = rate(dropped, window);
  row[Metric::balk_rate] = rate(balked, window);
  row[Metric::renege_rate] = rate(reneged, window);
  row[Metric::removal_rate] = rate(removed, window);
  row[Metric::orbit] = rate(orbit, window);
  row[Metric::blocked] = per_server(rate(blocked, window), node);

  if (node.kind == NodeKind::sink && tokens_become_jobs(simulation_->layout())) {
    row[Metric::response_time] = {};
  } else if (is_station(node) || node.kind == NodeKind::join || node.kind == NodeKind::sink) {
    row[Metric::response_time] = ratio_of(totals[response], totals[visits], window);
  } else if (node.kind == NodeKind::place) {
    // Tokens cannot be told apart, so this is by Little's law.
    row[Metric::response_time] = ratio_of(totals[jobs], totals[completions], window);
  } else {
    row[Metric::response_time] = {0, 0};
  }

  if (options_->horizon) {
    for (std::size_t i = 1; i < taken_; ++i) {
      const Window part{i - 1, i};
      row.intervals.push_back(
          {rate(jobs, part), per_server(rate(in_use, part), node), rate(completions, part)});
    }
  }
  return row;
}

void Observations::add_rows(const NodeTracks& node, const Window& window, Results& results) const {
  const Layout& layout = simulation_->layout();
  const engine::Element& element = *node.sum.element;
  Row whole = row_of(node.whole(), window);
  for (const Track& track : node.classes) {
    Row row = node.classes.size() == 1 ? whole : row_of(track, window);
    const engine::Meter& meter = element.meter(track.job_class);
    row.job_class = layout.classes()[track.job_class].name;
    row.counts = static_cast<const Counts&>(meter);
    row.present = static_cast<std::uint64_t>(meter.jobs.value());
    if (element.node().visits[track.job_class].popularity) {
      row[Metric::hit_ratio] = ratio_of(track.totals[hits], track.totals[arrivals], window);
    }
    if (row.kind == NodeKind::source && !options_->horizon && !layout.blocks_senders()) {
      const double nominal = layout.nominal_rate(element.index(), track.job_class);
      if (std::isfinite(nominal)) row[Metric::throughput] = {nominal, 0};
    }
    add_counts(whole, row);
    results.rows.push_back(std::move(row));
  }
  if (node.classes.size() == 1) whole.metrics = results.rows.back().metrics;
  results.totals.push_back(std::move(whole));
}

History Observations::history(std::size_t cut) const {
  History history{.warm_up = times_[cut]};
  for (std::size_t i = 0; i < taken_; ++i) history.times.push_back(times_[i]);
  for (const NodeTracks& tracks : nodes_) {
    const Node& node = tracks.sum.element->node();
    if (!is_station(node) && node.kind != NodeKind::join && node.kind != NodeKind::place) continue;
    history.curves.push_back({node.name, jobs_over_time(tracks.whole())});
  }
  return history;
}

// A queue that is only just unstable wanders by about the square root of its arrivals.
bool Observations::keeps_growing(const Track& track) const {
  const engine::Meter& meter = track.element->meter(track.job_class);
  const double left_over = meter.jobs.value() + meter.orbit.value() + meter.outside.value();
  const bool is_closed = simulation_->layout().classes()[track.job_class].kind == ClassKind::closed;
  const NodeKind kind = track.element->node().kind;
  if (is_closed && kind != NodeKind::join && kind != NodeKind::place) return false;
  if (left_over < 100 || left_over < 2 * std::sqrt(static_cast<double>(meter.arrivals)))
    return false;
  std::array<double, 4> quarters{};
  for (std::size_t i = 0; i < 4; ++i) {
    const Window part{i * (taken_ - 1) / 4, (i + 1) * (taken_ - 1) / 4};
    for (const Total total : {jobs, orbit, outside}) {
      quarters[i] += ratio_of(track.totals[total], times_, part).mean;
    }
  }
  return std::ranges::is_sorted(quarters) && quarters[3] > 1.5 * quarters[1];
}

Shortfall Observations::shortfall(const Window& window) const {
  Shortfall found;
  const std::size_t kept = window.to - window.from;
  const double time = times_.between(window.from, window.to);
  const auto replications = static_cast<double>(options_->replications);
  if (time <= 0) return found;

  // MSER-5 never cuts over half of the observations, so the true warm-up may be far longer.
  const double warm_up_share = times_[window.from] / times_[window.to];
  if (4 * window.from > window.to || warm_up_share > 1.0 / 3) {
    found.add(10, fmt::format("its warm-up took {:.0f}% of its time, and may not be over",
                              100 * warm_up_share));
  }

  // A job carries the past with it for as long as it stays, which Little's law gives. On tandem
  // lines the intervals held their level once a batch lasted 8 stays. Replications need no batches,
  // but what is left of each warm-up must be small beside an interval that narrows with their
  // number.
  if (const double entries = entries_.between(window.from, window.to); entries > 0) {
    const double stay = open_jobs_.between(window.from, window.to) / entries;
    const double batches = static_cast<double>(kept) / static_cast<double>(batch_size(kept));
    const double stays = replications == 1 ? 8 * batches : std::max(50.0, 16 * replications);
    found.add(
        stays * stay / time,
        fmt::format(
            "after its warm-up it lasted only {:.3g} times as long as a job stays in the network",
            time / stay));
  }

  const auto test = [&](const std::vector<double>& values, const std::string& where) {
    // A replication has to be long, but need not fall into independent batches.
    const double needed =
        lengthening_for(std::span(values).subspan(window.from)) / (replications == 1 ? 1 : 10);
    found.add(
        needed,
        fmt::format("the number of jobs {} changes too slowly for a steady state to show", where));
  };
  test(averages(all_jobs_), "in the network");
  for (const NodeTracks& node : nodes_) {
    const Node& described = node.sum.element->node();
    test(jobs_over_time(node.whole()), "at " + excerpt(described.name));
    for (const Track& track : node.classes) {
      // Batch means are far from normal if most batches have no visit, or only one or two.
      constexpr double fewest_visits = 100;
      const double seen = track.totals[visits].between(window.from, window.to);
      if (seen == 0 || seen * replications >= fewest_visits) continue;
      found.add(fewest_visits / (seen * replications),
                fmt::format("it has only {} visits of class {} to {}", seen,
                            excerpt(simulation_->layout().classes()[track.job_class].name),
                            excerpt(described.name)));
    }
  }
  return found;
}

void Observations::estimate(Results& results) const {
  const bool transient = options_->horizon.has_value();
  Window window{transient ? 0 : warm_up(), taken_ - 1, options_->batching, options_->confidence};
  // Batch means assume a steady state, and replications give an interval of their own.
  window.with_interval = !transient && options_->replications == 1;
  bool grows = false;
  results.rows.reserve(rows_);
  for (const NodeTracks& node : nodes_) {
    add_rows(node, window, results);
    for (const Track& track : node.classes) {
      if (transient || !keeps_growing(track)) continue;
      grows = true;
      results.warnings.push_back(fmt::format(
          "the jobs of class {} at {} kept growing in number: the network may be unstable",
          excerpt(simulation_->layout().classes()[track.job_class].name),
          excerpt(track.element->node().name)));
    }
  }
  if (!transient && results.ending == Ending::finished) {
    Shortfall found = shortfall(window);
    if (grows) found.add(10, "its queues were still growing");
    results.shortfall = found.reason;
    if (!found.reason.empty())
      results.suggested_completions =
          found.applied_to(results.completions * options_->replications);
  }
  for (const BusyTrack& track : busy_tracks_) {
    results.busy_periods.push_back(ratio_of(track.lengths, track.counts, window));
  }
  results.history = history(window.from);
}

}  // namespace simcheck::queueing::detail::estimation
