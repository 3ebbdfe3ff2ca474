#include <simcheck/core/systems/queueing/network/refuse.hpp>
#include <simcheck/core/systems/queueing/observations.hpp>

namespace simcheck::queueing::detail {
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

void add_to(std::vector<double>& sums, const std::vector<double>& values) {
  sums.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) sums[i] += values[i];
}

}  // namespace

Observations::Observations(const Simulation& simulation, const Options& options)
    : simulation_(&simulation), options_(&options), taken_(1) {
  const Layout& layout = simulation.layout();
  for (std::size_t node = 0; node < layout.nodes().size(); ++node) {
    const bool holds_jobs = is_station(layout.nodes()[node]);
    for (std::size_t r = 0; r < layout.classes().size(); ++r) {
      const bool passes = (layout.arrives(node, r) | layout.leaves(node, r)) != 0;
      if (holds_jobs ? layout.serves(node, r) : passes)
        tracks_.push_back({&simulation.element(node), r});
    }
  }
  for (const BusyPeriod& period : options.busy_periods) busy_tracks_.push_back({&period});
}

void Observations::take(double time) {
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  times_.record(taken_, time);
  for (Track& track : tracks_) {
    const Meter& meter = track.element->meter(track.job_class);
    const std::array<double, total_count> totals = {
        meter.jobs.area(time),    meter.busy.area(time), meter.orbit.area(time),
        meter.blocked.area(time), real(meter.arrivals),  real(meter.completions),
        real(meter.visits),       meter.response,        real(meter.dropped),
        real(meter.balked),       real(meter.reneged),   real(meter.removed),
        real(meter.hits)};
    for (std::size_t i = 0; i < total_count; ++i) track.totals[i].record(taken_, totals[i]);
  }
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
      const Element& element = simulation_->element(node);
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

std::size_t Observations::warm_up() const {
  std::vector<double> in_all;
  for (const Track& track : tracks_) add_to(in_all, averages(track.totals[jobs]));
  if (!is_constant(in_all)) return warm_up_by_mser5(in_all);
  std::size_t cut = 0;
  for (const Track& track : tracks_)
    cut = std::max(cut, warm_up_by_mser5(averages(track.totals[jobs])));
  return cut;
}

Row Observations::row_of(const Track& track, const Window& window) const {
  const Node& node = track.element->node();
  const Meter& meter = track.element->meter(track.job_class);
  const auto& totals = track.totals;
  Row row{.node = node.name,
          .job_class = simulation_->layout().classes()[track.job_class].name,
          .kind = node.kind,
          .counts = static_cast<const Counts&>(meter),
          .present = static_cast<std::uint64_t>(meter.jobs.value())};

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
  if (node.visits[track.job_class].popularity) {
    row[Metric::hit_ratio] = ratio_of(totals[hits], totals[arrivals], window);
  }

  Window whole_run = window;
  whole_run.from = 0;
  if (node.kind == NodeKind::sink && tokens_become_jobs(simulation_->layout())) {
    row[Metric::response_time] = {};
  } else if (is_station(node) || node.kind == NodeKind::join || node.kind == NodeKind::sink) {
    row[Metric::response_time] = ratio_of(totals[response], totals[visits], whole_run);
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
  } else if (node.kind == NodeKind::source) {
    const double nominal =
        simulation_->layout().nominal_rate(track.element->index(), track.job_class);
    if (std::isfinite(nominal)) row[Metric::throughput] = {nominal, 0};
  }
  return row;
}

History Observations::history(std::size_t cut) const {
  History history{.warm_up = times_[cut]};
  for (std::size_t i = 0; i < taken_; ++i) history.times.push_back(times_[i]);
  for (const Track& track : tracks_) {
    const Node& node = track.element->node();
    if (!is_station(node) && node.kind != NodeKind::join && node.kind != NodeKind::place) continue;
    if (history.curves.empty() || history.curves.back().node != node.name) {
      history.curves.push_back({node.name});
    }
    add_to(history.curves.back().queue_length, averages(track.totals[jobs]));
  }
  return history;
}

// A queue that is only just unstable wanders by about the square root of its arrivals.
bool Observations::keeps_growing(const Track& track) const {
  const Meter& meter = track.element->meter(track.job_class);
  const double left_over = meter.jobs.value() + meter.orbit.value();
  const bool is_closed = simulation_->layout().classes()[track.job_class].kind == ClassKind::closed;
  if (is_closed && is_station(track.element->node())) return false;
  if (left_over < 100 || left_over < 2 * std::sqrt(static_cast<double>(meter.arrivals)))
    return false;
  std::array<double, 4> quarters{};
  for (std::size_t i = 0; i < 4; ++i) {
    const Window part{i * (taken_ - 1) / 4, (i + 1) * (taken_ - 1) / 4};
    quarters[i] = ratio_of(track.totals[jobs], times_, part).mean +
                  ratio_of(track.totals[orbit], times_, part).mean;
  }
  return std::ranges::is_sorted(quarters) && quarters[3] > 1.5 * quarters[1];
}

void Observations::estimate(Results& results) const {
  const bool transient = options_->horizon.has_value();
  Window window{transient ? 0 : warm_up(), taken_ - 1, options_->batching, options_->confidence};
  // Batch means assume a steady state, and replications give an interval of their own.
  window.with_interval = !transient && options_->replications == 1;
  for (const Track& track : tracks_) {
    results.rows.push_back(row_of(track, window));
    if (transient || !keeps_growing(track)) continue;
    results.warnings.push_back(fmt::format(
        "the jobs of class {} at {} kept growing in number: the network may be unstable",
        excerpt(results.rows.back().job_class), excerpt(results.rows.back().node)));
  }
  for (const BusyTrack& track : busy_tracks_) {
    results.busy_periods.push_back(ratio_of(track.lengths, track.counts, window));
  }
  results.history = history(window.from);
}

}  // namespace simcheck::queueing::detail
