#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/core/systems/queueing/network/network.hpp>

namespace simcheck::queueing {

namespace detail::engine {
class Element;
class Simulation;
enum class Happening : std::uint8_t;
using ElementMaker = std::function<std::unique_ptr<Element>(Simulation&, std::size_t node)>;
}  // namespace detail::engine

struct ModelOptions {
  std::uint64_t seed = 0;
  std::optional<double> slot;
  std::uint64_t max_steps = 1000;
  double ticks_per_unit = 1000;  // Records show times as whole ticks.
  bool may_deadlock = false;     // Otherwise a deadlock fails the property `no-deadlock`.
};

/// A network as a model. Each event is a step, after which the engine's invariants are checked.
/// Derive from it to build the network from a plan and to add properties:
///
///     struct Shop : NetworkModel {
///       struct Plan { std::uint64_t seed = 0; SIMCHECK_FIELDS(seed) };
///       explicit Shop(const Plan& plan) : NetworkModel(shop(), {.seed = plan.seed}) {}
///     };
class NetworkModel {
 public:
  /// Throws InputError if the network is wrong.
  explicit NetworkModel(Network network, const ModelOptions& options = {});
  NetworkModel(const NetworkModel&) = delete;
  NetworkModel& operator=(const NetworkModel&) = delete;
  ~NetworkModel();

  void start(Step& step);
  void actions(Actions& enabled) const;
  [[nodiscard]] std::optional<Action> calm() const;
  void apply(const Action& action, Step& step);

  [[nodiscard]] Instant now() const;
  [[nodiscard]] std::uint64_t max_steps() const;

  /// The jobs and tokens at each node.
  [[nodiscard]] Value observe() const;

  /// The jobs of a class at a node now, as its queue length counts them.
  [[nodiscard]] std::size_t jobs_at(std::size_t node, std::size_t job_class) const;

 protected:
  // For simcheck's own suite, which plants bugs in elements.
  NetworkModel(Network network, const ModelOptions& options, detail::engine::ElementMaker make);
  [[nodiscard]] const detail::engine::Simulation& simulation() const;
  [[nodiscard]] bool happened(detail::engine::Happening what) const;

 private:
  void check_for_deadlock(Check& check) const;

  class Monitor;

  std::unique_ptr<Monitor> monitor_;
};

}  // namespace simcheck::queueing
