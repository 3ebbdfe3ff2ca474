#include <cstring>

#include <simcheck/properties/search/process/journal.hpp>
#include <simcheck/properties/search/process/message.hpp>

// The file is a series of entries, each after its size. A step is written before it is taken, each
// of its choices as it is made, and the step again once it is complete.
namespace simcheck::detail::process {
namespace {

struct JournalEntry {
  std::optional<run::Setup> setup = {};
  std::optional<run::RecordedStep> step = {};
  std::vector<run::Choice> choices = {};  // More for the last step.
  std::optional<Ticks> time = {};         // Of the last step.

  SIMCHECK_FIELDS(setup, step, choices, time)
};

void append_entry(const MemoryFile& file, const JournalEntry& entry) {
  const std::string bytes = encode(entry);
  const std::uint64_t size = bytes.size();
  file.append(std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes);
}

void add_entry(run::Record& record, JournalEntry entry) {
  if (entry.setup) {
    record.setup = std::move(*entry.setup);
  } else if (entry.step) {
    record.steps.resize(entry.step->id - 1);
    record.steps.push_back(std::move(*entry.step));
  } else {
    run::RecordedStep& step = record.steps.back();
    step.choices.insert(step.choices.end(), entry.choices.begin(), entry.choices.end());
    step.time = entry.time;
  }
}

}  // namespace

void Journal::begin(const run::Setup& setup) {
  file_->resize(0);
  append_entry(*file_, {.setup = setup});
}

void Journal::before_step(run::Run& run) {
  choices_written_ = run.steps().back().choices.size();
  append_entry(*file_, {.step = run.steps().back()});
}

void Journal::during_step(run::Run& run) {
  const run::RecordedStep& step = run.steps().back();
  const auto written =
      static_cast<std::ptrdiff_t>(std::exchange(choices_written_, step.choices.size()));
  append_entry(
      *file_, {.choices = {step.choices.begin() + written, step.choices.end()}, .time = step.time});
}

void Journal::after_step(run::Run& run) {
  if (run.steps().empty()) {
    begin({run.setup().model, run.setup().bug, run.type().drop_script(run.setup().plan)});
  } else if (const run::RecordedStep& step = run.steps().back();
             step.preempts || !step.choices.empty()) {
    append_entry(*file_, {.step = step});
  }
}

run::Record Journal::read(const MemoryFile& file) {
  const std::string bytes = file.tail();
  run::Record record;
  std::uint64_t size = 0;
  for (std::string_view rest = bytes; rest.size() >= sizeof size; rest.remove_prefix(size)) {
    std::memcpy(&size, rest.data(), sizeof size);
    rest.remove_prefix(sizeof size);
    if (rest.size() < size) break;  // The worker was killed as it wrote this.
    add_entry(record, decode<JournalEntry>(rest));
  }
  return record;
}

}  // namespace simcheck::detail::process
