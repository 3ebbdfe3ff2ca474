#include <fmt/format.h>

#include <algorithm>
#include <string>

#include <simcheck/core/systems/queueing/formats/reading.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

class StationReview {
 public:
  StationReview(const Layout& layout, std::size_t index, Warnings& warnings)
      : layout_(layout), index_(index), node_(layout.nodes()[index]), warnings_(warnings) {}

  void run() const {
    for (std::size_t r = 0; r < node_.visits.size(); ++r) {
      if (!layout_.serves(index_, r)) continue;
      review_settings(r);
      layout_.follows_jmt() ? compare_with_jmt(r) : compare_with_line(r);
    }
  }

 private:
  void warn(std::size_t job_class, const std::string& what) const {
    warnings_.add(fmt::format("line {}, class {} at {}", node_.line,
                              excerpt(layout_.classes()[job_class].name), excerpt(node_.name)),
                  what);
  }

  /// Whether every job is served from the moment that it enters.
  [[nodiscard]] bool starts_at_once() const {
    using enum Scheduling;
    const Scheduling order = node_.scheduling;
    const bool always_preempts = (order == lcfspr || order == lcfspi) && !layout_.follows_jmt();
    return order == inf || order == ps || order == dps || order == gps || always_preempts;
  }

  void review_settings(std::size_t r) const {
    const Visit& visit = node_.visits[r];
    const bool reneges_in_service = layout_.follows_jmt() && shares(node_.scheduling);
    const bool waits_outside =
        layout_.follows_jmt() && is_bounded(node_, r) && visit.when_full != WhenFull::drop;
    const bool nobody_waits = starts_at_once() && !waits_outside;
    if (visit.patience && nobody_waits && !reneges_in_service) {
      warn(r, fmt::format("the patience has no effect, since under {} no job waits for service",
                          name_of(node_.scheduling)));
    }
    if (!visit.balking.empty() && nobody_waits && layout_.follows_jmt()) {
      warn(r, "the balking has no effect, since JMT counts only jobs that wait and none does");
    }
    if (visit.retrial && (visit.when_full != WhenFull::retry || !is_bounded(node_, r))) {
      warn(r, "the retrial delay has no effect without a capacity and the rule to retry");
    }
    if (visit.delay_off && !visit.setup)
      warn(r, "the delay-off time has no effect without a setup time");
    const auto can_be_full = [&](const Link& link) {
      return !is_station(layout_.nodes()[link.node]) ||
             is_bounded(layout_.nodes()[link.node], link.job_class);
    };
    if (is_blocking(visit.when_full) && !is_bounded(node_, r) &&
        std::ranges::none_of(visit.links, can_be_full)) {
      warn(r,
           "the blocking rule has no effect, since neither this station nor the next has a "
           "capacity");
    }
  }

  void compare_with_jmt(std::size_t r) const {
    if (node_.visits[r].patience && shares(node_.scheduling)) {
      warn(r,
           "JMT's own queue length is a few percent higher, since it counts some time twice when a "
           "job that shares a server reneges");
    }
    if (!node_.visits[r].setup) return;
    warn(r,
         "JMT counts a setup as busy time, and starts with its servers off; here it is not busy "
         "time, and each server has its own");
  }

  // These follow their definitions, for which exact means are known.
  void compare_with_line(std::size_t r) const {
    using enum Scheduling;
    const auto differs = [&](std::string_view feature, std::string_view how) {
      warn(r, fmt::format("{} follows its definition here, whereas LINE's simulator {}", feature,
                          how));
    };
    const Scheduling order = node_.scheduling;
    if (order == fb || order == lrpt)
      differs(name_of(order), "picks whole jobs at arrivals and completions");
    if (order == fsp) differs("FSP", "serves as SRPT does");
    if (order == srptprio) differs("SRPTPRIO", "ignores priority when it preempts");
    if (layout_.picks_early(index_, r)) differs("blocking before service", "blocks after service");
    bool outruns_jobs = false;
    for (std::size_t i = 0; i < node_.load_dependence.size(); ++i) {
      outruns_jobs = outruns_jobs || node_.load_dependence[i] > static_cast<double>(i + 1) ||
                     node_.servers > 1;
    }
    if (shares(order) && outruns_jobs)
      differs("load dependence", "takes it for the number of shared servers");
  }

  const Layout& layout_;
  std::size_t index_;
  const Node& node_;
  Warnings& warnings_;
};

void review_classes(const Layout& layout, Warnings& warnings) {
  bool has_priorities = layout.follows_jmt() && !layout.network().regions.empty();
  bool has_deadlines = false;
  for (const Node& node : layout.nodes()) {
    has_priorities = has_priorities || uses_priorities(node.scheduling);
    has_deadlines =
        has_deadlines || node.scheduling == Scheduling::edd || node.scheduling == Scheduling::edf;
  }
  for (const JobClass& job_class : layout.classes()) {
    const std::string place =
        fmt::format("line {}, class {}", job_class.line, excerpt(job_class.name));
    if (!has_priorities && job_class.priority != layout.classes().front().priority) {
      warnings.add(place, "the priorities have no effect, since no station serves by priority");
    }
    if (!has_deadlines && job_class.deadline != never) {
      warnings.add(place, "the deadline has no effect, since no station serves by EDD or EDF");
    }
  }
}

}  // namespace

void warn_of_settings(const Layout& layout, Warnings& warnings) {
  review_classes(layout, warnings);
  for (std::size_t index = 0; index < layout.nodes().size(); ++index) {
    const Node& node = layout.nodes()[index];
    if (is_station(node)) StationReview(layout, index, warnings).run();
    for (const Mode& mode : node.modes) {
      if (!mode.time || (mode.priority <= 1 && mode.weight == 1)) continue;
      warnings.add(
          fmt::format("line {}, mode {} of {}", node.line, excerpt(mode.name), excerpt(node.name)),
          "the firing priority and weight have no effect on a timed mode");
    }
  }
}

}  // namespace simcheck::queueing::detail::formats
