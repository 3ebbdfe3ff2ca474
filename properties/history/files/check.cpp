#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/history/files/readings.hpp>
#include <simcheck/properties/history/files/report.hpp>

namespace simcheck::detail::history::files {
namespace {

bool passes(const HistoryReport& report) {
  return report.linearization.verdict == Linearization::Verdict::passed;
}

bool holds_one_value(BuiltInSpec spec) {
  return spec == BuiltInSpec::cas_register || spec == BuiltInSpec::key_value;
}

HistoryReport check_reading(Entries file, bool has_keys, const HistoryOptions& options) {
  if (has_keys) unwrap_keys(file.entries);
  if (options.spec == BuiltInSpec::queue) expand_drains(file);
  if (options.rules == Rules::knossos) apply_knossos_rules(file);
  return check_entries(std::move(file), options);
}

/// Nothing if the entries make no sense when they are read so.
std::optional<HistoryReport> try_reading(Entries file, bool has_keys,
                                         const HistoryOptions& options) {
  try {
    return check_reading(std::move(file), has_keys, options);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

HistoryReport check_both_readings(const Entries& file, const HistoryOptions& options) {
  std::optional<HistoryReport> keyed = try_reading(file, true, options);
  std::optional<HistoryReport> plain =
      keyed ? try_reading(file, false, options) : check_reading(file, false, options);
  if (!keyed || !plain) return std::move(keyed ? *keyed : *plain);
  if (plain->linearization.verdict == keyed->linearization.verdict) return std::move(*plain);
  const auto outcome = [](const HistoryReport& report) {
    return passes(report)                 ? "is linearizable"
           : report.linearization.culprit ? "is not linearizable"
                                          : "is too hard";
  };
  plain->ambiguity = fmt::format(
      "the file can be read in two ways: with --keys independent each value is [key value] and it "
      "{}; with --keys none the values are pairs and it {}",
      outcome(*keyed), outcome(*plain));
  plain->linearization = {.verdict = Linearization::Verdict::inconclusive};
  plain->expected.clear();
  return std::move(*plain);
}

/// The entries of a report have had their keys unwrapped already.
bool passes_with(Entries file, const HistoryOptions& options) {
  const std::optional<HistoryReport> report = try_reading(std::move(file), false, options);
  return report && passes(*report);
}

void suggest_knossos_rules(HistoryReport& report, const HistoryOptions& options) {
  const Entry& culprit = report.file.entries[report.linearization.culprit.value_or(0)];
  Entries relaxed = report.file;
  const auto [nil_read, write] = apply_knossos_rules(relaxed);
  if ((!nil_read && !write) || !passes_with(std::move(relaxed), options)) return;
  const bool blames_nil = nil_read && (!write || (culprit.is_read() && culprit.result.is_nil()));
  report.hints.push_back(
      blames_nil
          ? "It passes with --rules knossos, under which a read of nil says nothing about the "
            "value. Here nil is a value: the one before any write."
          : fmt::format("It passes with --rules knossos, under which a write wrote what its "
                        "completion says, as on line {}. Here it wrote what it was invoked with.",
                        write.value_or(0)));
}

/// The culprit may have seen the value that the object started with, if nobody had changed it.
void suggest_initial_value(HistoryReport& report, HistoryOptions options) {
  const Entry& culprit = report.file.entries[report.linearization.culprit.value_or(0)];
  options.initial =
      culprit.is_cas() && culprit.argument.is_pair() ? culprit.argument.items[0] : culprit.result;
  const std::string seen = options.initial->spelling();
  const auto gives_it = [&](OperationId id) {
    const Entry& entry = report.file.entries[id];
    return entry.is_write() && entry.argument.spelling() == seen;
  };
  if (options.initial->is_nil() || std::ranges::any_of(report.linearization.order, gives_it))
    return;
  if (!passes_with(report.file, options)) return;
  constexpr std::size_t longest = 80;
  report.hints.push_back(
      fmt::format("It passes if the value at the start was {}, which --initial can say.",
                  seen.size() <= longest ? seen : "the one that this saw"));
}

}  // namespace

HistoryReport check_history(std::string_view text, const HistoryOptions& options) {
  Entries file = read_entries(text);
  refuse_transactions(file.entries);
  std::optional<bool> has_keys = options.keys == Keys::independent;
  if (options.keys == Keys::automatic) {
    has_keys = options.spec == BuiltInSpec::key_value ? std::optional(true)
                                                      : has_independent_keys(file.entries);
  }
  HistoryReport report = has_keys ? check_reading(std::move(file), *has_keys, options)
                                  : check_both_readings(file, options);
  if (!report.linearization.culprit) return report;

  // A hint is worth about as much as the verdict cost, and no more.
  constexpr std::uint64_t least_steps = 1'000'000;
  HistoryOptions other = options;
  other.budget.steps =
      std::min(options.budget.steps, least_steps + (2 * report.linearization.steps));
  if (holds_one_value(options.spec) && options.rules == Rules::strict)
    suggest_knossos_rules(report, other);
  if (!options.initial && (holds_one_value(options.spec) || options.spec == BuiltInSpec::counter))
    suggest_initial_value(report, other);
  return report;
}

}  // namespace simcheck::detail::history::files
