#include <simcheck/core/systems/queueing/network/network.hpp>

namespace simcheck::queueing {

std::size_t Network::add_class(std::string class_name, ClassKind kind) {
  classes.push_back({.name = std::move(class_name), .kind = kind});
  return classes.size() - 1;
}

std::size_t Network::add_closed_class(std::string class_name, std::size_t population,
                                      std::size_t reference) {
  const std::size_t index = add_class(std::move(class_name), ClassKind::closed);
  classes[index].population = population;
  classes[index].reference = reference;
  return index;
}

std::size_t Network::add_node(std::string node_name, NodeKind kind) {
  nodes.push_back({.name = std::move(node_name), .kind = kind});
  return nodes.size() - 1;
}

std::size_t Network::add_queue(std::string node_name, Scheduling scheduling, std::size_t servers) {
  const std::size_t index = add_node(std::move(node_name), NodeKind::queue);
  nodes[index].scheduling = scheduling;
  nodes[index].servers = servers;
  return index;
}

Visit& Network::at(std::size_t node, std::size_t job_class) {
  std::vector<Visit>& visits = nodes.at(node).visits;
  visits.resize(classes.size());
  return visits.at(job_class);
}

void Network::link(std::size_t job_class, std::size_t from, std::size_t to, double weight) {
  at(from, job_class).links.push_back({to, job_class, weight});
}

void Network::chain(std::size_t job_class, const std::vector<std::size_t>& path) {
  for (std::size_t i = 1; i < path.size(); ++i) link(job_class, path[i - 1], path[i]);
}

}  // namespace simcheck::queueing
