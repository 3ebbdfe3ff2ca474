#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/ranks/ranks.hpp>
#include <simcheck/properties/ranks/transport.hpp>

namespace simcheck::detail::ranks {

Ranks::Ranks() = default;
Ranks::Ranks(Ranks&&) noexcept = default;
Ranks& Ranks::operator=(Ranks&&) noexcept = default;
Ranks::~Ranks() = default;

Ranks Ranks::join() {
  Ranks ranks;
  ranks.transport_ = start_open_mpi();
  if (ranks.transport_) {
    ranks.rank_ = ranks.transport_->rank();
    ranks.size_ = ranks.transport_->size();
  }
  return ranks;
}

unsigned Ranks::share_of_cores(unsigned available) const {
  const char* const text = transport_ ? std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE") : nullptr;
  const unsigned here = text != nullptr ? text::parse_number<unsigned>(text).value_or(1) : 1;
  if (here <= 1) return available;
  return std::max(std::min(std::thread::hardware_concurrency() / here, available), 1U);
}

void Ranks::exchange(std::span<const std::string_view> outgoing,
                     std::vector<std::string>& incoming) {
  if (outgoing.size() != size_) throw std::logic_error("an exchange needs bytes for every rank");
  incoming.resize(size_);
  incoming[rank_] = outgoing[rank_];
  if (!transport_) return;
  traffic_.messages += transport_->exchange(outgoing, incoming);
  for (unsigned other = 0; other < size_; ++other) {
    if (other != rank_) traffic_.bytes += outgoing[other].size();
  }
}

std::vector<std::string> Ranks::gather(std::string_view bytes) {
  std::vector<std::string_view> outgoing(size_);
  outgoing[0] = bytes;
  std::vector<std::string> incoming;
  exchange(outgoing, incoming);
  if (!is_first()) incoming.clear();
  return incoming;
}

std::vector<std::string> Ranks::all_gather(std::string_view bytes) {
  std::vector<std::string> incoming;
  exchange(std::vector<std::string_view>(size_, bytes), incoming);
  return incoming;
}

std::string Ranks::broadcast(std::string_view bytes, unsigned root) {
  return std::move(all_gather(rank_ == root ? bytes : std::string_view()).at(root));
}

std::uint64_t Ranks::sum(std::uint64_t number) {
  return transport_ ? transport_->reduce(Transport::Reduction::sum, number) : number;
}

std::uint64_t Ranks::min(std::uint64_t number) {
  return transport_ ? transport_->reduce(Transport::Reduction::min, number) : number;
}

std::uint64_t Ranks::max(std::uint64_t number) {
  return transport_ ? transport_->reduce(Transport::Reduction::max, number) : number;
}

}  // namespace simcheck::detail::ranks
