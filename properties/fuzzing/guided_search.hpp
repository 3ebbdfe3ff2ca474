#pragma once

#include <optional>
#include <string>

#include <simcheck/properties/fuzzing/fuzzer.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>

namespace simcheck::detail::fuzzing {

/// Replays the model's records, fuzzes it, then shrinks and keeps what that finds. Given an input,
/// such as a libFuzzer crash file, it does not fuzz but starts from that.
campaign::CampaignReport fuzz_model(const registry::Model& model, FuzzOptions fuzzing,
                                    campaign::CampaignOptions campaign,
                                    const std::optional<std::string>& input);

}  // namespace simcheck::detail::fuzzing
