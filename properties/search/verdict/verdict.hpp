#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/model/tally.hpp>

// The one set of rules by which every search comes to its verdict.
//
// A search says what it did in a `Coverage`: how much it checked, what the model's properties said
// (the kernel's `Tally`), and any reason of its own to distrust a pass. `judge` turns that into an
// `Assessment`. Whatever was not run, not stated or cut off makes the verdict inconclusive, or is
// at least named in a warning. `check`, `explore`, `fuzz`, `corpus check` and `history` all go this
// way, so a rule that is added here holds for all of them.
//
// A failure that a search has confirmed is a `Finding` (finding.hpp), and summary.hpp puts both
// findings and assessments into words.
namespace simcheck::detail::verdict {

enum class Verdict : std::uint8_t { passed, failed, inconclusive };

std::string_view name_of(Verdict verdict);

/// What a search did.
struct Coverage {
  std::string unit = "run";  // What it checks one at a time: a run, a state or a record.
  std::uint64_t checked = 0;
  std::optional<std::uint64_t> steps = {};  // Nothing if they are not counted, or none is needed.
  bool failed = false;
  bool interrupted = false;
  bool real_threads = false;  // The model started a thread that no scheduler controls.

  /// False if the tally cannot show them, as for a history or for GoogleTest's expectations.
  bool states_properties = true;
  bool judges_end = false;   // The model has properties for the end of a run.
  bool judges_plan = false;  // It states properties of generated plans, which need no step.

  // Each of these counts some of `checked`.
  std::uint64_t cut_off = 0;         // Those that reached the model's `max_steps`.
  std::uint64_t ended_by_known = 0;  // Those that met a known failure.

  model::Tally tally = {};

  // What only this kind of search can know.
  std::vector<std::string> doubts = {};
  std::vector<std::string> warnings = {};
};

/// What the user has said need not be shown.
struct Leniency {
  bool allow_unreached = false;
};

struct Assessment {
  Verdict verdict = Verdict::passed;
  std::vector<std::string> doubts;  // Why the verdict is inconclusive, if it is.
  std::vector<std::string> warnings;
  std::vector<std::string> assumptions;  // What a pass rests on, such as the disk's rules.
};

/// What the model itself has said that keeps even one run from passing.
std::vector<std::string> doubts_in(const model::Tally& tally);

Assessment judge(const Coverage& coverage, Leniency leniency = {});

}  // namespace simcheck::detail::verdict
