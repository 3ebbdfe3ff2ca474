#pragma once

#include <optional>
#include <string>

#include <simcheck/properties/fuzzing/fuzzer.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>

// Coverage-guided search of a model, with libFuzzer.
//
// A model's fuzzer is its sources built again with sanitizers and model_target/target.cpp. To it,
// an input is a `Genome`: any bytes stand for a run, and mutations change whole steps or single
// values. `fuzz_model` starts the fuzzers (fuzzer.hpp), tells them what to search with a
// `Guidance`, and waits. When an input fails, it makes that the first run of an ordinary campaign,
// which confirms, shrinks and keeps it as a record. Otherwise the fuzzers' totals decide the
// verdict, by the same rules as for `check`.
//
// Code that takes bytes needs only fuzzer.hpp, and minimise.hpp for what it finds.
namespace simcheck::detail::fuzzing {

/// Replays the model's records, fuzzes it, then shrinks and keeps what that finds. Given an input,
/// such as a libFuzzer crash file, it does not fuzz but starts from that.
campaign::CampaignReport fuzz_model(const registry::Model& model, const FuzzOptions& fuzzing,
                                    campaign::CampaignOptions options,
                                    const std::optional<std::string>& input);

}  // namespace simcheck::detail::fuzzing
