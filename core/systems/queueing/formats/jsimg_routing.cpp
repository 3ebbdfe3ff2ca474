// The output sections of JMT's nodes: where a job goes next, or which tasks a fork makes of it.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include <simcheck/core/systems/queueing/formats/jsimg_context.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

/// Each entry names a node and gives a number. The links keep the order of the connections, in
/// which JMT's round robin takes them.
void weigh_links(const Xml& entries, std::vector<Link>& links, const JsimgContext& context) {
  std::map<std::size_t, Link*> by_node;
  for (Link& link : links) {
    link.weight = 0;
    by_node[link.node] = &link;
  }
  for (const Xml& entry : entries.parts()) {
    const auto link = by_node.find(entry.index_in(context.nodes, entry.part(0).value()));
    const double weight = entry.part(1).number();
    if (link != by_node.end()) {
      link->second->weight += weight;
    } else if (weight != 0) {
      entry.fail(fmt::format("there is no connection to {}", excerpt(entry.part(0).value())));
    }
  }
}

void add_tasks(const Xml& branch, std::size_t tasks, Link link, std::vector<Link>& links) {
  if (tasks > max_nodes - links.size())
    branch.fail(fmt::format("more than the limit of {} tasks", max_nodes));
  links.insert(links.end(), tasks, link);
}

/// A branch of a fork by probabilities will do if nothing in it is left to chance.
void read_certain_branch(const Xml& branch, std::size_t job_class, std::vector<Link>& links,
                         const JsimgContext& context) {
  const double probability = branch.part(0).part(1).number();
  if (probability == 0) return;
  std::vector<Xml> counts = branch.part(1).parts();
  std::erase_if(counts, [](const Xml& count) { return count.part(1).number() == 0; });
  if (probability != 1 || counts.size() != 1)
    branch.refuse_feature("a fork with random branches or numbers of tasks");
  const std::size_t target = branch.index_in(context.nodes, branch.part(0).part(0).value());
  add_tasks(branch, counts.front().part(0).count(), {target, job_class}, links);
}

/// A node's name, a list of classes, and the number of tasks of each.
void read_switching_branch(const Xml& branch, std::vector<Link>& links,
                           const JsimgContext& context) {
  const std::size_t target = branch.index_in(context.nodes, branch.part(0).value());
  const std::vector<Xml> classes = branch.part(1).parts();
  const std::vector<Xml> numbers = branch.part(2).parts();
  if (classes.size() != numbers.size()) branch.fail("expected a number of tasks for each class");
  for (std::size_t i = 0; i < classes.size(); ++i) {
    add_tasks(branch, numbers[i].count(),
              {target, classes[i].index_in(context.classes, classes[i].value())}, links);
  }
}

}  // namespace

void read_jsimg_fork(const Xml& strategy, std::size_t job_class, Visit& visit,
                     const JsimgContext& context) {
  const std::optional<bool> switches =
      choose<bool>(strategy.type(), {{"ProbabilitiesFork", false},
                                     {"ClassSwitchFork", true},
                                     {"MultiBranchClassSwitchFork", true}});
  if (!switches) strategy.refuse_type();
  std::vector<Link> links;
  for (const Xml& branch : strategy.part(0).parts()) {
    if (*switches) {
      read_switching_branch(branch, links, context);
    } else {
      read_certain_branch(branch, job_class, links, context);
    }
  }
  visit.links = std::move(links);
}

void read_jsimg_routing(const Xml& strategy, std::size_t node, std::size_t job_class,
                        JsimgContext& context) {
  using enum Routing;
  if (strategy.type() == "DisabledRoutingStrategy") return;
  // If the strategy is refused, these links still show where the class could go.
  Visit& visit = context.network.nodes[node].visits[job_class];
  visit.routing = random;
  visit.links.clear();
  for (const std::size_t target : context.connections[node])
    visit.links.push_back({target, job_class});

  const auto routing = choose<Routing>(
      strategy.type(), {{"RandomStrategy", random},
                        {"RoundRobinStrategy", round_robin},
                        {"ShortestQueueLengthRoutingStrategy", shortest_queue},
                        {"ShortestResponseTimeRoutingStrategy", shortest_response_time},
                        {"FastestServiceRoutingStrategy", fastest_service},
                        {"PowerOfKRoutingStrategy", shortest_of_sample},
                        {"EmpiricalStrategy", probabilities},
                        {"WeightedRoundRobinStrategy", weighted_round_robin}});
  if (!routing) strategy.refuse_feature("routing by " + excerpt(strategy.type()));
  if (routing == probabilities || routing == weighted_round_robin)
    weigh_links(strategy.part(0), visit.links, context);
  visit.routing = *routing;
  if (routing != shortest_of_sample) return;

  if (strategy.parts().size() > 1 && strategy.part(1).flag())
    strategy.refuse_feature("power of k with memory");
  visit.routing = shortest_queue;
  if (strategy.part(0).count() < visit.links.size()) {
    context.warn(
        strategy,
        "k has no effect, since JMT's power of k without memory compares all the destinations");
  }
}

}  // namespace simcheck::queueing::detail::formats
