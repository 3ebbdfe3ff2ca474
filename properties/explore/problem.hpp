#pragma once

#include <optional>

#include <simcheck/properties/explore/explore.hpp>
#include <simcheck/properties/explore/stateful/exact_names.hpp>

namespace simcheck::detail::explore {

/// What every part of one search shares.
struct Problem {
  [[nodiscard]] const model::ModelType& type() const { return *model->type; }

  const search::Model* model = nullptr;
  run::Setup setup;
  ExploreOptions options;
  Catalogue catalogue;
  std::uint64_t max_steps = 0;  // The model's own limit, past which no record replays.
  std::size_t neighbours = 1;   // The ranks on this machine, this one included.
  stateful::ExactNames* exact_names = nullptr;
};

std::string depth_doubt(const Problem& problem);

/// Each fills in a report, whose verdict says only whether something failed.
namespace stateful {
ExploreReport search_states(const Problem& problem);
}
namespace stateless {
ExploreReport search_runs(const Problem& problem);
}

}  // namespace simcheck::detail::explore
