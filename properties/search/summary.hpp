#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <simcheck/properties/search/campaign.hpp>

// Findings and campaigns in words, safe to print on a terminal.
namespace simcheck::detail::search {

struct Wording {
  bool with_trace = true;

  /// The arguments with which this program replays a finding; by default, `replay PATH`.
  std::function<std::string(const Finding&)> replay_arguments = {};
};

/// The property and its values, the trace, the whole record, and a command that replays it.
std::string describe(const Finding& finding, const Wording& wording = {});

/// Its findings, then what the search covered and its verdict.
std::string describe(const CampaignReport& report, const Wording& wording = {});

/// The property, and under it the message.
std::string describe(const model::Failure& failure);

/// As in "crash 12, loss 40", in order of name.
std::string describe(const model::Counts& counts);

/// One word of a shell command, whatever it holds.
std::string shell_word(std::string_view text);

std::string_view name_of(Verdict verdict);

}  // namespace simcheck::detail::search
