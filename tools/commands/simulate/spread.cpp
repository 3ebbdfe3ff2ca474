#include <algorithm>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/tools/commands/simulate/spread.hpp>

namespace simcheck::detail::commands {

std::optional<queueing::Results> replicate_on(
    ranks::Ranks& ranks, const queueing::detail::estimation::Experiment& experiment) {
  using queueing::Results;
  const std::size_t total = experiment.options().replications;
  queueing::detail::estimation::Merger merger(experiment);
  if (ranks.size() == 1) {
    experiment.replicate(0, total, [&merger](Results results) { merger.add(std::move(results)); });
    return merger.finish();
  }

  // In rounds, so that rank 0 never holds more than a few results from each rank.
  constexpr std::size_t most_in_a_round = 64;
  for (std::size_t done = 0; done < total;) {
    const std::size_t share = std::min(most_in_a_round, ((total - done - 1) / ranks.size()) + 1);
    const std::size_t first = std::min(total, done + (share * ranks.rank()));
    std::string bytes;
    std::string error;
    try {
      experiment.replicate(first, std::min(total, first + share), [&bytes](Results results) {
        bytes += queueing::detail::estimation::pack(std::move(results));
      });
    } catch (const InputError& refusal) {
      error = refusal.what();
    }
    for (const std::string& anyones : ranks.all_gather(error)) {
      if (anyones.empty()) continue;
      if (ranks.is_first()) throw InputError(anyones);
      return std::nullopt;
    }
    for (std::string_view rest : ranks.gather(bytes)) {
      while (!rest.empty()) merger.add(queueing::detail::estimation::unpack(rest));
    }
    done += share * ranks.size();
  }
  return ranks.is_first() ? std::optional(merger.finish()) : std::nullopt;
}

}  // namespace simcheck::detail::commands
