#include <cstring>
#include <utility>

#include <simcheck/properties/search/process/journal.hpp>
#include <simcheck/properties/search/process/message.hpp>

// The file is a series of entries, each after its size. A step is written before it is taken, each
// of its choices as it is made, and the step again once it is complete.
namespace simcheck::detail::process {
namespace {

struct JournalEntry {
  std::optional<run::Setup> setup = {};
  std::optional<unsigned> rules = {};
  std::optional<run::RecordedStep> step = {};  // With a set-up, the start.
  std::vector<run::Choice> choices = {};       // More for the last step, or else for the start.
  std::optional<Ticks> time = {};              // Of the last step.

  std::optional<run::Choice> unfinished = {};  // A draw so far. It counts only as the last entry.

  SIMCHECK_FIELDS(setup, rules, step, choices, time, unfinished)
};

void append_entry(const MemoryFile& file, const JournalEntry& entry) {
  const std::string bytes = encode(entry);
  const std::uint64_t size = bytes.size();
  file.append(std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes);
}

void add_entry(run::Record& record, JournalEntry entry) {
  if (entry.setup) {
    record.setup = std::move(*entry.setup);
    record.start = std::move(entry.step);
  } else if (entry.rules) {
    record.setup.rules = entry.rules;
  } else if (entry.step) {
    record.steps.resize(entry.step->id - 1);
    record.steps.push_back(std::move(*entry.step));
  } else {
    if (record.steps.empty() && !record.start) record.start.emplace();
    run::RecordedStep& step = record.steps.empty() ? *record.start : record.steps.back();
    step.choices.insert(step.choices.end(), entry.choices.begin(), entry.choices.end());
    step.time = entry.time;
  }
}

/// The choices of a step past the first `written`, which it then counts too.
JournalEntry news_of(const run::RecordedStep& step, std::size_t& written) {
  const auto old = static_cast<std::ptrdiff_t>(std::exchange(written, step.choices.size()));
  return {.choices = {step.choices.begin() + old, step.choices.end()}, .time = step.time};
}

}  // namespace

void Journal::begin(const run::Setup& setup, const std::optional<run::RecordedStep>& start) {
  file_->resize(0);
  has_rules_ = false;
  choices_written_ = 0;
  append_entry(*file_, {.setup = setup, .step = start});
}

void Journal::during_start(run::Run& run) {
  const run::RecordedStep& start = run.start_choices().value();
  if (start.choices.size() == 1) begin(run.setup(), run::RecordedStep());
  append_entry(*file_, news_of(start, choices_written_));
}

void Journal::before_step(run::Run& run) {
  run::unfinished_draws = this;
  note_rules(run);
  choices_written_ = 0;
  append_entry(*file_, {.step = run.steps().back()});
}

void Journal::during_step(run::Run& run) {
  note_rules(run);
  append_entry(*file_, news_of(run.steps().back(), choices_written_));
}

void Journal::note_unfinished(const run::Choice& so_far) {
  append_entry(*file_, {.unfinished = so_far});
}

void Journal::after_step(run::Run& run) {
  run::unfinished_draws = nullptr;
  if (run.steps().empty()) {
    run::Setup setup = run.setup();
    setup.plan = run.type().drop_script(setup.plan);
    begin(setup, run.start_choices());
  } else if (const run::RecordedStep& step = run.steps().back();
             step.preempts || !step.asked.empty()) {
    append_entry(*file_, {.step = step});
  }
}

/// A record names the version of the devices' rules only once they have made a difference.
void Journal::note_rules(const run::Run& run) {
  if (has_rules_ || !run.last_result().read_rules) return;
  has_rules_ = true;
  append_entry(*file_, {.rules = run.setup().rules.value_or(model::latest_rules)});
}

run::Record Journal::read(const MemoryFile& file) {
  const std::string bytes = file.tail();
  run::Record record;
  std::optional<run::Choice> unfinished;
  std::uint64_t size = 0;
  for (std::string_view rest = bytes; rest.size() >= sizeof size; rest.remove_prefix(size)) {
    std::memcpy(&size, rest.data(), sizeof size);
    rest.remove_prefix(sizeof size);
    if (rest.size() < size) break;  // The worker was killed as it wrote this.
    auto entry = decode<JournalEntry>(rest);
    unfinished = std::move(entry.unfinished);
    if (!unfinished) add_entry(record, std::move(entry));
  }
  if (unfinished) record.steps.back().choices.push_back(std::move(*unfinished));
  return record;
}

}  // namespace simcheck::detail::process
