#pragma once

#include <functional>
#include <string>

#include <simcheck/properties/fuzzing/genome.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/campaign/runs.hpp>

namespace simcheck::detail::fuzzing {

/// The run that a fuzzer's input stands for. It fills the genome's tape with the values that
/// the run took. `after_step` sees each state that has not failed.
run::Outcome run_genome(const campaign::Runs& runs, Genome& genome, const run::RunOptions& options,
                        const std::function<void(run::Run&)>& after_step = {});

/// Has a campaign begin with the run of this input.
void begin_with_input(campaign::CampaignOptions& options, std::string input);

}  // namespace simcheck::detail::fuzzing
