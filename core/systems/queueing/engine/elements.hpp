#pragma once

#include <deque>
#include <memory>
#include <vector>

#include <simcheck/core/systems/queueing/engine/element.hpp>

// The kinds of node other than stations.
namespace simcheck::queueing::detail::engine {

class Source : public Element {
 public:
  Source(Simulation& simulation, std::size_t index);

  void start() override;
  void on_timer(Timer& timer) override;
  void settle() override;

 private:
  /// A class's process of arrivals, or a marked one that serves several classes.
  struct Process : Timer {
    std::size_t job_class = 0;
    Sampler gaps;
  };

  void send_and_reschedule(Process& process);
  void send_batch(std::size_t job_class);

  std::vector<Process> processes_;
  std::vector<Sampler> batches_;
  std::deque<Process*> overdue_;  // Their arrivals fell due while the source was held up.
};

/// Passes each job on at once. So do the kinds that derive from it, after they have seen to it.
class Router : public Element {
 public:
  using Element::Element;

  Element* receive(Job& job) final;
  void settle() final;

 protected:
  virtual void handle(Job& /*job*/) {}

 private:
  Element* pass_on(Job& job);
};

class Join : public Element {
 public:
  using Element::Element;

  Element* receive(Job& job) override;

 private:
  void release_parent(Family& family);
};

std::unique_ptr<Element> make_sink(Simulation& simulation, std::size_t node);
std::unique_ptr<Element> make_class_switch(Simulation& simulation, std::size_t node);
std::unique_ptr<Element> make_logger(Simulation& simulation, std::size_t node);
std::unique_ptr<Element> make_fork(Simulation& simulation, std::size_t node);
std::unique_ptr<Element> make_cache(Simulation& simulation, std::size_t node);
std::unique_ptr<Element> make_place(Simulation& simulation, std::size_t node);
std::unique_ptr<Element> make_transition(Simulation& simulation, std::size_t node);

/// Whether the network has a station or a timed mode. If not, the requests to its caches and its
/// immediate firings spend the budget of completions instead.
bool has_timed_service(const Layout& layout);

}  // namespace simcheck::queueing::detail::engine
