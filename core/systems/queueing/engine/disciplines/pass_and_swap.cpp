// Each position in the line completes at the rate that its job adds to those before it.

#include <simcheck/core/systems/queueing/engine/station.hpp>

namespace simcheck::queueing::detail::engine::disciplines {
namespace {

class PassAndSwap final : public Discipline {
 public:
  explicit PassAndSwap(Station& station)
      : station_(station),
        stream_(station.simulation().stream(station.index(), 0, Purpose::choice)),
        neighbours_(station.classes(), std::vector<bool>(station.classes())) {
    for (const auto& [one, other] : station.node().swaps) {
      neighbours_[one][other] = true;
      neighbours_[other][one] = true;
    }
  }

  void add(Job& job) override { line_.push_back(&job); }
  void remove(Job& job) override { std::erase(line_, &job); }

  // Service is exponential, so the time to the next completion can be drawn afresh at each change.
  Due plan() override {
    std::vector<double> rates(station_.classes());
    std::vector<std::size_t> counts(station_.classes());
    positions_ = {};
    double before = 0;
    for (Job* job : line_) {
      ++counts[job->job_class];
      const double total = station_.look_up(station_.node().total_rates, counts).front();
      if (total < before) station_.fail("its total rate falls when a job is added");
      const double speed = station_.usable_servers() > 0 ? station_.speed(job->job_class) : 0;
      if (total > before && job->state == JobState::waiting) station_.begin_service(*job);
      const double rate = (total - std::exchange(before, total)) * speed;
      rates[job->job_class] += rate;
      positions_.add(rate);
    }
    const double total = positions_.total();
    const auto servers = static_cast<double>(station_.usable_servers());
    for (const std::size_t r : station_.visitors()) {
      station_.set_busy(r, total > 0 ? servers * rates[r] / total : 0);
    }
    return {total > 0 ? station_.now() + (stream_.exponential() / total) : never};
  }

  Job* finish(Job* /*expected*/) override {
    const std::size_t first = positions_.draw(stream_);
    // The job in hand waits at `first`, which closes up when it is removed.
    for (std::size_t i = first + 1; i < line_.size(); ++i) {
      if (neighbours_[line_[first]->job_class][line_[i]->job_class])
        std::swap(line_[first], line_[i]);
    }
    return line_[first];
  }

 private:
  Station& station_;
  Stream stream_;
  std::vector<std::vector<bool>> neighbours_;
  std::vector<Job*> line_;
  WeightedChoice positions_;
};

}  // namespace

std::unique_ptr<Discipline> make_pass_and_swap(Station& station) {
  return std::make_unique<PassAndSwap>(station);
}

}  // namespace simcheck::queueing::detail::engine::disciplines
