#include <algorithm>
#include <numeric>

#include <simcheck/properties/explore/distributed/exchange.hpp>

namespace simcheck::detail::explore::distributed {
namespace {

void append_words(std::string& message, std::span<const std::uint64_t> words) {
  message.append(reinterpret_cast<const char*>(words.data()), words.size_bytes());
}

/// No message may come near the 2 GiB that MPI can count.
constexpr std::size_t parcel_bytes = std::size_t{4} << 20;

}  // namespace

Exchange::Exchange(ranks::Ranks& peers, std::size_t shards)
    : peers_(&peers), shards_(shards), outgoing_(peers.size()), received_(peers.size() * shards) {}

const std::vector<std::string>& Exchange::exchange() {
  peers_->exchange(std::vector<std::string_view>(outgoing_.begin(), outgoing_.end()), incoming_);
  return incoming_;
}

void Exchange::send_fingerprints(std::span<stateful::Batch* const> batches) {
  for (std::string& message : outgoing_) message.clear();
  for (std::size_t owner = 0; owner < received_.size(); ++owner) {
    if (owner / shards_ == peers_->rank()) continue;
    std::string& message = outgoing_[owner / shards_];
    std::uint64_t count = 0;
    for (const stateful::Batch* batch : batches) count += batch->fingerprints[owner].size();
    append_words(message, {&count, 1});
    for (const stateful::Batch* batch : batches) append_words(message, batch->fingerprints[owner]);
  }
  const std::vector<std::string>& incoming = exchange();
  for (std::size_t rank = 0; rank < incoming.size(); ++rank) {
    fields::Unpacker unpacker(start_of(incoming[rank]));
    for (std::size_t shard = 0; shard < shards_ && rank != peers_->rank(); ++shard) {
      std::vector<std::uint64_t>& fingerprints = received_[(rank * shards_) + shard];
      std::uint64_t count = 0;
      unpacker.raw(&count, sizeof count);
      fingerprints.resize(count);
      unpacker.raw(fingerprints.data(), count * sizeof(std::uint64_t));
    }
  }
}

void Exchange::send_answers(std::span<stateful::Batch* const> batches) {
  for (std::size_t rank = 0; rank < outgoing_.size(); ++rank) {
    std::string& message = outgoing_[rank];
    message.clear();
    std::uint64_t bits = 0;
    std::size_t count = 0;
    for (std::size_t shard = 0; shard < shards_; ++shard) {
      for (const std::uint64_t fingerprint : received(rank, shard)) {
        bits |= std::uint64_t{fingerprint != 0} << count;
        if (++count < 64) continue;
        append_words(message, {&bits, 1});
        bits = count = 0;
      }
    }
    append_words(message, {&bits, 1});
  }
  const std::vector<std::string>& incoming = exchange();
  for (std::size_t rank = 0; rank < incoming.size(); ++rank) {
    fields::Unpacker unpacker(start_of(incoming[rank]));
    std::uint64_t bits = 0;
    std::size_t count = 0;
    for (std::size_t shard = 0; shard < shards_ && rank != peers_->rank(); ++shard) {
      for (stateful::Batch* batch : batches) {
        for (std::uint64_t& fingerprint : batch->fingerprints[(rank * shards_) + shard]) {
          if (count % 64 == 0) unpacker.raw(&bits, sizeof bits);
          fingerprint *= (bits >> (count++ % 64)) & 1;
        }
      }
    }
  }
}

void Exchange::balance(stateful::Frontier& frontier) {
  while (true) {
    // Every rank works out the same transfers: from the first with too many to the first with too
    // few, and so on.
    std::vector<std::uint64_t> counts = gather_from_all(peers_, frontier.states());
    const std::uint64_t total = std::reduce(counts.begin(), counts.end());
    const std::uint64_t share = (total + counts.size() - 1) / counts.size();
    constexpr std::uint64_t tolerance = 128;
    if (std::ranges::max(counts) <= share + tolerance) return;

    for (std::string& message : outgoing_) message.clear();
    for (std::size_t from = 0, to = 0; from < counts.size(); ++from) {
      while (counts[from] > share) {
        while (counts[to] >= share) ++to;
        const std::uint64_t moved = std::min(counts[from] - share, share - counts[to]);
        counts[from] -= moved;
        counts[to] += moved;
        if (from != peers_->rank()) continue;
        fields::Packer parcel;
        while (frontier.states() > counts[from] && parcel.size() < parcel_bytes) {
          const stateful::Block block = frontier.pop_back();
          pack(parcel, std::tuple(block.first, block.depth, block.count, block.bytes.size()));
          parcel.raw(block.bytes.data(), block.bytes.size());
        }
        outgoing_[to] = message_of(parcel);
      }
    }
    for (const std::string& parcel : exchange()) {
      fields::Unpacker unpacker(start_of(parcel));
      while (unpacker.position() != start_of(parcel) + parcel.size()) {
        std::tuple<stateful::StateId, std::uint64_t, std::uint32_t, std::size_t> header;
        fields::unpack(unpacker, header);
        const auto [first, depth, count, size] = header;
        stateful::Block block{first, depth, count, std::vector<std::uint8_t>(size)};
        unpacker.raw(block.bytes.data(), size);
        frontier.push_back(std::move(block));
      }
    }
  }
}

void Exchange::collect(stateful::WaitingGraph& graph) {
  const auto has_more = [&] { return peers_->rank() != 0 && !graph.vertices.empty(); };
  while (std::ranges::max(gather_from_all(peers_, std::uint8_t{has_more()})) != 0) {
    stateful::WaitingGraph part;
    if (has_more()) part.fair_answers = graph.fair_answers;
    while (has_more() && part.working_bytes() < parcel_bytes) {
      part.vertices.push_back(graph.vertices.front());
      graph.vertices.pop_front();
      for (std::uint64_t left = part.vertices.back().degree; left > 0; --left) {
        part.edges.push_back(graph.edges.front());
        graph.edges.pop_front();
      }
    }
    fields::Packer parcel;
    pack(parcel, part);
    for (std::string& message : outgoing_) message.clear();
    outgoing_[0] = message_of(parcel);
    for (const std::string& message : exchange()) {
      if (message.empty()) continue;
      fields::Unpacker unpacker(start_of(message));
      fields::unpack(unpacker, part);
      graph.take(part);
    }
  }
}

}  // namespace simcheck::detail::explore::distributed
