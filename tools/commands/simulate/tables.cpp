#include <algorithm>
#include <cmath>
#include <span>

#include <simcheck/core/systems/queueing/estimation/log_writer.hpp>
#include <simcheck/tools/commands/report.hpp>
#include <simcheck/tools/commands/simulate/tables.hpp>
#include <simcheck/tools/viewer/charts.hpp>

namespace simcheck::detail::commands {
namespace {

using queueing::Estimate;
using queueing::Interval;
using queueing::Metric;
using queueing::NodeKind;
using queueing::Row;

/// In the order of `Metric`. The first five are LINE's, and are always shown.
constexpr std::array<std::string_view, Row::metric_count> metric_names = {
    "QLen",  "Util",    "RespT",   "Tput",  "ArvR",    "DropR",
    "BalkR", "RenegeR", "RemoveR", "Orbit", "Blocked", "Hit"};
constexpr std::size_t main_metrics = 5;

std::vector<std::pair<std::string_view, std::uint64_t>> counts_of(const Row& row) {
  const auto& counts = row.counts;
  return {{"arrivals", counts.arrivals}, {"completions", counts.completions},
          {"dropped", counts.dropped},   {"balked", counts.balked},
          {"reneged", counts.reneged},   {"removed", counts.removed},
          {"present", row.present}};
}

std::array<std::pair<std::string_view, Estimate>, 3> estimates_of(const Interval& interval) {
  return {{{"QLen", interval.queue_length},
           {"Util", interval.utilisation},
           {"Tput", interval.throughput}}};
}

/// A node that only passes jobs on has nothing to show, unless a region stops some there.
bool is_shown(const Row& row) {
  using enum NodeKind;
  const bool passes_on =
      row.kind == router || row.kind == class_switch || row.kind == logger || row.kind == fork;
  return !passes_on || row.counts.dropped > 0 || row[Metric::queue_length].mean > 0;
}

double end_of_interval(const SimulationReport& report, std::size_t index, std::size_t count) {
  return *report.options.horizon * static_cast<double>(index + 1) / static_cast<double>(count);
}

std::string cell_of(Estimate estimate) {
  if (std::isnan(estimate.mean)) return "-";
  if (std::isnan(estimate.half_width) || estimate.half_width == 0)
    return fmt::format("{:.5g}", estimate.mean);
  return fmt::format("{:.5g} ± {:.2g}", estimate.mean, estimate.half_width);
}

/// Lines up its cells in columns.
class Grid {
 public:
  void add_row() { rows_.emplace_back(); }
  void add(std::string_view text) {
    std::string cell = text::printable(text);
    std::ranges::replace_if(
        cell, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
    rows_.back().push_back(std::move(cell));
  }

  /// Nothing if there is only a heading.
  [[nodiscard]] std::string text() const {
    if (rows_.size() < 2) return {};
    std::vector<std::size_t> widths(rows_.front().size());
    for (const auto& row : rows_) {
      for (std::size_t i = 0; i < row.size(); ++i)
        widths[i] = std::max(widths[i], width_of(row[i]));
    }
    std::string text = "\n";
    for (const auto& row : rows_) {
      for (std::size_t i = 0; i + 1 < row.size(); ++i)
        text += row[i] + std::string(widths[i] + 2 - width_of(row[i]), ' ');
      text += row.back() + '\n';
    }
    return text;
  }

 private:
  static std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
  }

  std::vector<std::vector<std::string>> rows_;
};

template <class Filter>
std::string grid_of(const SimulationReport& report, std::string_view heading,
                    const std::vector<Metric>& metrics, const Filter& wanted) {
  Grid grid;
  grid.add_row();
  grid.add(heading);
  grid.add("Class");
  for (const Metric metric : metrics) grid.add(metric_names[static_cast<std::size_t>(metric)]);
  for (const Row& row : report.results.rows) {
    if (!is_shown(row) || !wanted(row)) continue;
    grid.add_row();
    grid.add(row.node);
    grid.add(row.job_class);
    for (const Metric metric : metrics) grid.add(cell_of(row[metric]));
  }
  return grid.text();
}

/// The further metrics, where any is not 0.
std::string extras_of(const SimulationReport& report) {
  const auto is_notable = [](const Row& row, Metric metric) {
    return row[metric].mean > 0 || (metric == Metric::hit_ratio && row[metric].mean == 0);
  };
  std::vector<Metric> metrics;
  for (std::size_t i = main_metrics; i < Row::metric_count; ++i) {
    const auto metric = static_cast<Metric>(i);
    if (std::ranges::any_of(report.results.rows,
                            [&](const Row& row) { return is_notable(row, metric); })) {
      metrics.push_back(metric);
    }
  }
  return grid_of(report, "Station", metrics, [&](const Row& row) {
    return std::ranges::any_of(metrics, [&](Metric metric) { return is_notable(row, metric); });
  });
}

std::string heading_of(const SimulationReport& report) {
  const queueing::Results& results = report.results;
  std::string text =
      fmt::format("{}: {} completions", text::printable(report.model), results.completions);
  if (results.replications > 1) text += fmt::format(" in {} replications", results.replications);
  text += fmt::format(", seed {}, {:.2f} s\n", report.options.seed, report.seconds);
  if (report.options.horizon) {
    text += fmt::format("Averages from time 0 to {}; --csv and --json give 100 intervals",
                        *report.options.horizon);
  } else {
    text += fmt::format("{} to time {:.6g}, with a warm-up of {:.6g}",
                        results.replications > 1 ? "The first ran" : "Ran",
                        results.history.times.back(), results.history.warm_up);
  }
  return text +
         fmt::format("; ± is a {:g}% confidence interval\n", 100 * report.options.confidence);
}

void add_estimate(Json& json, std::string_view name, Estimate estimate) {
  json[std::string(name)] = estimate.mean;
  json[fmt::format("{}_ci", name)] = estimate.half_width;
}

Json row_json(const SimulationReport& report, const Row& row) {
  Json json;
  json["station"] = row.node;
  json["class"] = row.job_class;
  json["kind"] = fields::enumerator_names<NodeKind>()[static_cast<std::size_t>(row.kind)];
  for (std::size_t i = 0; i < Row::metric_count; ++i)
    add_estimate(json, metric_names[i], row.metrics[i]);
  for (const auto& [name, count] : counts_of(row)) json[std::string(name)] = count;
  for (std::size_t i = 0; i < row.intervals.size(); ++i) {
    Json interval;
    interval["until"] = end_of_interval(report, i, row.intervals.size());
    for (const auto& [name, estimate] : estimates_of(row.intervals[i]))
      add_estimate(interval, name, estimate);
    json["intervals"].push_back(std::move(interval));
  }
  return json;
}

std::string csv_of(Estimate estimate) {
  const auto field = [](double number) {
    return std::isnan(number) ? std::string() : fmt::format("{}", number);
  };
  return fmt::format(",{},{}", field(estimate.mean), field(estimate.half_width));
}

std::string csv_key_of(const Row& row) {
  return queueing::detail::estimation::csv_field(row.node) + ',' +
         queueing::detail::estimation::csv_field(row.job_class);
}

std::string transient_csv(const SimulationReport& report) {
  std::string text = "station,class,until,QLen,QLen_ci,Util,Util_ci,Tput,Tput_ci\n";
  for (const Row& row : report.results.rows) {
    for (std::size_t i = 0; i < row.intervals.size() && is_shown(row); ++i) {
      text +=
          fmt::format("{},{}", csv_key_of(row), end_of_interval(report, i, row.intervals.size()));
      for (const auto& [name, estimate] : estimates_of(row.intervals[i])) text += csv_of(estimate);
      text += '\n';
    }
  }
  return text;
}

}  // namespace

std::string simulation_warnings(const SimulationReport& report) {
  std::string text;
  for (const std::string& warning : report.results.warnings)
    text += fmt::format("warning: {}\n", warning);
  if (!report.results.deadlock.empty()) text += "deadlock:\n";
  for (const std::string& wait : report.results.deadlock) text += fmt::format("  {}\n", wait);
  return text;
}

std::string simulation_table(const SimulationReport& report) {
  using enum Metric;
  std::string text = heading_of(report);
  text += grid_of(report, "Station",
                  {queue_length, utilisation, response_time, throughput, arrival_rate},
                  [](const Row& row) { return row.kind != NodeKind::sink; });
  text += extras_of(report);
  text += grid_of(report, "Whole network, to", {response_time, throughput},
                  [](const Row& row) { return row.kind == NodeKind::sink; });
  for (std::size_t i = 0; i < report.results.busy_periods.size(); ++i) {
    text +=
        fmt::format("{}Busy period of order {}: {}\n", i == 0 ? "\n" : "",
                    report.options.busy_periods[i].order, cell_of(report.results.busy_periods[i]));
  }
  const std::string warnings = simulation_warnings(report);
  return warnings.empty() ? text : text + '\n' + warnings;
}

void print_simulation_json(const SimulationReport& report) {
  const queueing::Results& results = report.results;
  Json json;
  json["model"] = report.model;
  json["ending"] =
      fields::enumerator_names<queueing::Ending>()[static_cast<std::size_t>(results.ending)];
  json["seed"] = report.options.seed;
  json["replications"] = results.replications;
  json["completions"] = results.completions;
  json["events"] = results.events;
  json["time"] = results.time;
  json["warm_up"] = results.history.warm_up;
  json["confidence"] = report.options.confidence;
  json["seconds"] = report.seconds;
  for (const char* list : {"metrics", "system", "totals", "busy_periods"})
    json[list] = Json::array();
  for (const Row& row : results.rows) {
    if (is_shown(row))
      json[row.kind == NodeKind::sink ? "system" : "metrics"].push_back(row_json(report, row));
  }
  for (const Row& row : results.totals) {
    if (is_shown(row)) json["totals"].push_back(row_json(report, row));
  }
  for (std::size_t i = 0; i < results.busy_periods.size(); ++i) {
    Json period;
    period["order"] = report.options.busy_periods[i].order;
    add_estimate(period, "mean", results.busy_periods[i]);
    json["busy_periods"].push_back(std::move(period));
  }
  json["suggested_completions"] =
      results.suggested_completions > 0 ? Json(results.suggested_completions) : Json();
  json["warnings"] = results.warnings;
  json["deadlock"] = results.deadlock;
  print_json(json);
}

std::string simulation_csv(const SimulationReport& report) {
  if (report.options.horizon) return transient_csv(report);
  std::string text = "station,class";
  for (const std::string_view name : metric_names) text += fmt::format(",{0},{0}_ci", name);
  for (const auto& [name, count] : counts_of({})) text += fmt::format(",{}", name);
  text += '\n';
  for (const Row& row : report.results.rows) {
    if (!is_shown(row)) continue;
    text += csv_key_of(row);
    for (const Estimate& estimate : row.metrics) text += csv_of(estimate);
    for (const auto& [name, count] : counts_of(row)) text += fmt::format(",{}", count);
    text += '\n';
  }
  return text;
}

namespace {

/// Each station's total comes first, since that shows the bottleneck, and its classes under it.
void add_bars(viewer::IntervalChart& chart, const queueing::Results& results, std::size_t metric) {
  auto next = results.rows.begin();
  for (const Row& total : results.totals) {
    const auto end = std::find_if(next, results.rows.end(),
                                  [&](const Row& row) { return row.node != total.node; });
    const std::span<const Row> classes(std::exchange(next, end), end);
    const auto add = [&](const Row& row, const std::string& label, bool is_part) {
      const auto [mean, half_width] = row.metrics[metric];
      if (is_shown(row) && mean > 0) chart.bars.push_back({label, mean, half_width, is_part});
    };
    if (classes.size() > 1) add(total, total.node + ", all classes", false);
    for (const Row& row : classes) add(row, row.node + ", " + row.job_class, classes.size() > 1);
  }
}

}  // namespace

std::string simulation_page(const SimulationReport& report) {
  constexpr std::array<std::string_view, main_metrics> titles = {
      "Queue length", "Utilisation", "Response time", "Throughput", "Arrival rate"};
  const queueing::Results& results = report.results;
  viewer::ChartPage page{report.model};
  page.notes = {
      fmt::format("{} completions, seed {}. Whiskers are {:g}% confidence intervals.",
                  results.completions, report.options.seed, 100 * report.options.confidence),
      simulation_warnings(report)};
  for (std::size_t metric = 0; metric < Row::metric_count; ++metric) {
    viewer::IntervalChart chart{
        std::string(metric < main_metrics ? titles[metric] : metric_names[metric])};
    add_bars(chart, results, metric);
    if (!chart.bars.empty()) page.intervals.push_back(std::move(chart));
  }
  for (const auto& [node, queue_length] : results.history.curves) {
    page.courses.push_back({"Jobs at " + node + " over time", results.history.times, queue_length,
                            results.history.warm_up});
  }
  return viewer::html_page(page);
}

}  // namespace simcheck::detail::commands
