#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <simcheck/core/kernel/model/hooks.hpp>
#include <simcheck/core/systems/cluster/context.hpp>

// Refuses a member of a system or of a node that is meant as a hook, and would never be called.
namespace simcheck::detail::cluster {
namespace hook {

SIMCHECK_DETAIL_HOOK(watch_crash,
                     "`void watch_crash(const simcheck::Cluster<System>&, simcheck::NodeId, "
                     "simcheck::Step&)`");
SIMCHECK_DETAIL_HOOK(on_start, "");
SIMCHECK_DETAIL_HOOK(on_stop, "");

/// A node's handler takes a context, so it has an error of its own.
template <class Handler>
struct NodeHandler : Handler {
  template <class T>
  static void refuse() {
    static_assert(sizeof(T) == 0,
                  "simcheck: a node's `on_start` or `on_stop` would never be called. Make it "
                  "public, with the signature `void on_start(simcheck::Context<System>&)`");
  }
};

}  // namespace hook

/// A message, a timer or a disk request that has no handler fails the run when it comes. Nothing of
/// the kind would show that a node never started, or never heard that it was to stop.
template <class Handler, class System, class Node>
constexpr bool checked_handler() {
  if constexpr (fields::is_a<Node, std::variant>) {
    return []<class... Kinds>(const std::variant<Kinds...>*) {
      return (int{checked_handler<Handler, System, Kinds>()} + ...) > 0;
    }(static_cast<const Node*>(nullptr));
  } else if constexpr (Handler::template is_callable<Node, Context<System>&>) {
    return true;
  } else {
    using Probe = model::Probe<hook::NodeHandler<Handler>, Node, Context<System>, NodeContext, Step,
                               Check, model::StepContext, model::Judgement>;
    static_cast<void>(Handler::template accepts<Node, Probe>);
    return false;
  }
}

/// The names of the hooks that a system and its nodes have.
template <class System, class Plan>
std::vector<std::string> checked_hooks() {
  using model::Call;
  using Whole = Cluster<System>;
  using Node = typename System::Node;
  std::vector<std::string> found = model::checked_hooks<
      System, Call<model::hook::declare, Step&>, Call<model::hook::validate, const Plan&>,
      Call<model::hook::watch, Whole&, NodeId, Step&>,
      Call<model::hook::check, const Whole&, Check&>,
      Call<model::hook::finish, const Whole&, Check&>, Call<model::hook::settled, const Whole&>,
      Call<model::hook::within_search_bounds, const Whole&>,
      Call<model::hook::abstract_state, const Whole&>, Call<model::hook::observe>>();
  constexpr bool watches_crashes =
      model::checked_hook<hook::watch_crash, System,
                          Call<hook::watch_crash, const Whole&, NodeId, Step&>>();
  constexpr bool starts = checked_handler<hook::on_start, System, Node>();
  constexpr bool stops = checked_handler<hook::on_stop, System, Node>();
  if (watches_crashes) found.emplace_back("watch_crash");
  if (starts) found.emplace_back("on_start");
  if (stops) found.emplace_back("on_stop");
  return found;
}

}  // namespace simcheck::detail::cluster
