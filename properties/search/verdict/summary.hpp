#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/model/tally.hpp>
#include <simcheck/properties/search/verdict/finding.hpp>
#include <simcheck/properties/search/verdict/verdict.hpp>

// Findings and coverage in words that are safe to print on a terminal.
namespace simcheck::detail::verdict {

struct Wording {
  bool with_trace = true;

  /// The arguments with which this program replays a finding; by default, `replay PATH`.
  std::function<std::string(const Finding&)> replay_arguments = {};
};

/// The property and its values, the trace, the record, and a command that replays it.
std::string describe(const Finding& finding, const Wording& wording = {});

/// The indented lines under a search's headline: what it met, what it assumed and what it missed.
std::string describe(const Coverage& coverage, const Assessment& assessment);

/// The property, and under it the message.
std::string describe(const model::Failure& failure);

/// As in "crash 12, loss 40", in order of name.
std::string describe(const model::Counts& counts);

/// One of those indented lines, or nothing if `text` is empty.
std::string summary_line(std::string_view label, std::string_view text);

/// As in "1 run" or "2 runs".
std::string counted(std::uint64_t count, std::string_view noun);

/// One word of a shell command, whatever it holds.
std::string shell_word(std::string_view text);

}  // namespace simcheck::detail::verdict
