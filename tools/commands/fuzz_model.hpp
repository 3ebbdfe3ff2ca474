#pragma once

#include <optional>
#include <string>

#include <simcheck/properties/fuzzing/fuzzer.hpp>
#include <simcheck/properties/search/campaign.hpp>

namespace simcheck::detail::commands {

/// Replays the model's records, fuzzes it, then shrinks and keeps what that finds. Given an input,
/// such as a libFuzzer crash file, it does not fuzz but starts from that.
search::CampaignReport fuzz_model(const search::Model& model, fuzzing::FuzzOptions fuzzing,
                                  search::CampaignOptions campaign,
                                  const std::optional<std::string>& input);

}  // namespace simcheck::detail::commands
