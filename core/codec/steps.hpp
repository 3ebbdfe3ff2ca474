#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/run/record.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>

// The lines that records and snapshots have for steps:
//
//     TIME VERB ARGUMENT... [LABEL[@OCCURRENCE]=VALUE]... [@RANK] [*CAUSE] [&ID]
namespace simcheck::detail::codec {

void append_steps(std::string& out, const std::vector<run::RecordedStep>& steps,
                  std::optional<std::size_t> loop = {});

/// Whether the scanner stands at the start of a step's line.
bool at_step(text::Scanner& scanner);

run::RecordedStep read_step(text::Scanner& scanner, unsigned version);

/// The choices alone, as the line `start` has them.
void append_choices(std::string& out, const std::vector<run::Choice>& choices);
std::vector<run::Choice> read_choices(text::Scanner& scanner);

}  // namespace simcheck::detail::codec
