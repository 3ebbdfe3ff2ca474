#include <fmt/format.h>

#include <utility>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/core/systems/queue/job_queue.hpp>
#include <simcheck/core/systems/queue/simlab.hpp>

namespace simcheck::detail::simlab {
namespace {

/// Every job has a line for its arrival, its start and its finish.
std::size_t trace_lines_left(const JobQueue& queue) {
  const std::size_t active = queue.busy() ? 1 : 0;
  return (3 * (queue.pending_events() - active)) + (2 * queue.waiting()) + active;
}

std::string result_of(JobQueue queue) {
  // Growing would copy the text, and a page that is reserved but never written costs nothing.
  constexpr std::size_t most_bytes_a_line = 64;  // With the line's share of the final state.
  const std::size_t lines = trace_lines_left(queue);
  std::string out = fmt::format("SIMLAB_RESULT 1\ntrace {}\n", lines);
  out.reserve(lines * most_bytes_a_line);

  while (const std::optional<Transition> transition = queue.step()) {
    append_transition(out, *transition);
  }
  // The queue gives its memory back before the text reaches its full length.
  const Snapshot last = std::exchange(queue, JobQueue()).snapshot();
  out += "state\n";
  append_snapshot(out, last);
  out += "end_result\n";
  return out;
}

/// With its line feed, if it has one.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

/// A list of ids can be megabytes long, so only the part around `column` is shown.
std::string line_around(std::string_view line, std::size_t column) {
  constexpr std::size_t context = 60;
  if (line.empty()) return "the end of the file";
  const bool whole = line.ends_with('\n');
  if (whole) line.remove_suffix(1);
  const std::size_t start = column > context ? column - context : 0;
  return fmt::format(
      "{}\"{}\"{}{}", start > 0 ? "..." : "", text::printable(line.substr(start, 2 * context)),
      start + (2 * context) < line.size() ? "..." : "", whole ? "" : " and no line feed");
}

void require_same_result(const StoredRecord& record, std::string_view result) {
  std::string_view stored_rest = record.result;
  std::string_view fresh_rest = result;
  std::string stored;
  for (std::size_t line = record.declaration_line + 1; !stored_rest.empty() || !fresh_rest.empty();
       ++line) {
    stored = take_line(stored_rest);
    if (record.crlf && stored.ends_with("\r\n")) stored.erase(stored.size() - 2, 1);
    const std::string_view fresh = take_line(fresh_rest);
    if (stored == fresh) continue;
    const auto column =
        static_cast<std::size_t>(std::ranges::mismatch(fresh, stored).in1 - fresh.begin());
    throw InputError(
        fmt::format("the replay differs from the recorded result: expected {}, found {}",
                    line_around(fresh, column), line_around(stored, column)),
        line);
  }
  if (record.declared_bytes != result.size()) {
    throw InputError(fmt::format("expected result-bytes {}, the length of the result, found {}",
                                 result.size(), record.declared_bytes),
                     record.declaration_line);
  }
}

}  // namespace

std::string run(std::string_view plan) {
  JobQueue queue = JobQueue::from_valid(read_plan(plan));  // The parsed plan is freed here.
  return result_of(std::move(queue));
}

Recording record(std::string_view plan) {
  const Plan parsed = read_plan(plan);
  Recording recording;
  recording.result = result_of(JobQueue::from_valid(parsed));
  recording.record = write_record(parsed, recording.result);
  if (recording.record.size() > max_file_bytes) {
    throw InputError(fmt::format("its record would pass the limit of {} MiB, and never replay",
                                 max_file_bytes >> 20));
  }
  return recording;
}

std::string replay(std::string_view record) {
  const StoredRecord stored = read_record(record);
  std::string result = result_of(JobQueue::from_valid(stored.plan));
  require_same_result(stored, result);
  return result;
}

std::string checkpoint(std::string_view plan, std::uint64_t steps) {
  JobQueue queue = JobQueue::from_valid(read_plan(plan));
  if (const std::uint64_t events = 2 * queue.pending_events(); steps > events) {
    throw InputError(
        fmt::format("expected at most {} steps, the plan's events, found {}", events, steps));
  }
  for (std::uint64_t taken = 0; taken < steps; ++taken) queue.step();
  return write_snapshot(queue.snapshot());
}

std::string resume(std::string_view snapshot) {
  JobQueue queue = JobQueue::from_valid(read_snapshot(snapshot));
  return result_of(std::move(queue));
}

}  // namespace simcheck::detail::simlab
