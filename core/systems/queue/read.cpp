#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/core/systems/queue/formats.hpp>

namespace simcheck::detail::simlab {
namespace {

/// Reads tokens that any white space separates, and remembers the line of each field.
class Reader {
 public:
  explicit Reader(std::string_view text) : scanner_(text) {
    if (text.size() > max_file_bytes) {
      throw InputError(fmt::format("larger than the limit of {} MiB", max_file_bytes >> 20));
    }
  }

  Plan plan() {
    header("SIMLAB_PLAN");
    Plan plan{config()};
    keyword("jobs");
    const std::size_t jobs = count(plan.jobs);
    for (std::size_t i = 0; i < jobs; ++i) {
      item("job", i, jobs);
      Job& job = plan.jobs.emplace_back();
      job.tick = tick();
      job.id = id();
    }
    end_after(jobs, "job");
    refuse_at_its_line(find_flaw(plan));
    return plan;
  }

  Snapshot snapshot() {
    header("SIMLAB_SNAPSHOT");
    Snapshot state{config()};
    field(Field::clock, "clock");
    state.clock = tick();
    field(Field::rng, "rng");
    state.rng = number<std::uint32_t>("an rng from 1 to 2147483646");
    state.next_sequence = counter(Field::next_sequence, "next_sequence");
    state.processed = counter(Field::processed, "processed");
    state.arrived = counter(Field::arrived, "arrived");
    state.registered = ids(Field::registered, "registered");
    state.waiting = ids(Field::waiting, "waiting");
    state.completed = ids(Field::completed, "completed");
    state.active = server();
    keyword("events");
    const std::size_t events = count(state.events);
    for (std::size_t i = 0; i < events; ++i) {
      item("event", i, events);
      state.events.push_back(event());
    }
    end_after(events, "event");
    refuse_at_its_line(find_flaw(state));
    return state;
  }

  StoredRecord record() {
    header("SIMLAB_RECORD");
    StoredRecord record{plan()};
    keyword("result-bytes");
    record.declared_bytes = number<std::uint64_t>("the result's length in bytes");
    record.declaration_line = scanner_.line();
    scanner_.end_line();
    const std::string_view rest = scanner_.rest();
    if (!rest.starts_with('\n')) scanner_.expected("a line feed and the result");
    record.crlf = *(rest.data() - 1) == '\r';
    record.result = rest.substr(1);
    return record;
  }

  void end_of_file() {
    if (scanner_.next_line()) scanner_.expected("nothing after end");
  }

 private:
  bool take(std::string_view word) { return scanner_.next_line() && scanner_.take_keyword(word); }

  void keyword(std::string_view word) {
    if (!take(word)) scanner_.expected(word);
  }

  template <class Number>
  Number number(std::string_view what) {
    scanner_.next_line();
    return scanner_.number<Number>(what);
  }

  std::uint64_t at_most(std::uint64_t most, std::string_view what) {
    const auto found = number<std::uint64_t>(what);
    if (found <= most) return found;
    throw InputError(fmt::format("expected {}, found {}", what, found), scanner_.line());
  }

  Tick tick() { return at_most(last_tick, "a tick from 0 to 1000000000000"); }
  JobId id() { return number<JobId>("a job id from 1 to 18446744073709551615"); }

  /// A count may lie, so it reserves no more than the text that is left could fill.
  template <class Item>
  std::size_t count(std::vector<Item>& items) {
    const std::size_t count = at_most(max_jobs, "a count from 0 to 10000000");
    items.reserve(std::min(count, scanner_.rest().size() / sizeof(Item)));
    return count;
  }

  void header(std::string_view name) {
    keyword(name);
    const auto version = number<std::uint64_t>("format version 1");
    if (version == 1) return;
    throw InputError(fmt::format("expected format version 1, found {}", version), scanner_.line());
  }

  void field(Field which, std::string_view name) {
    keyword(name);
    field_lines_.at(static_cast<std::size_t>(which)) = scanner_.line();
  }

  void item(std::string_view name, std::size_t index, std::size_t count) {
    if (!take(name)) scanner_.expected(fmt::format("{} {} of {}", name, index + 1, count));
    item_lines_.push_back(static_cast<std::uint32_t>(scanner_.line()));
  }

  void end_after(std::size_t count, std::string_view item) {
    if (take("end")) return;
    scanner_.expected(fmt::format("end after {} {}{}", count, item, count == 1 ? "" : "s"));
  }

  Config config() {
    field(Field::config, "config");
    Config config;
    config.seed = number<std::uint32_t>("a seed from 0 to 4294967295");
    config.min_service = number<Tick>("the shortest service time, from 1 to 1000000");
    config.max_service = number<Tick>("the longest service time, from 1 to 1000000");
    return config;
  }

  std::uint64_t counter(Field which, std::string_view name) {
    field(which, name);
    return number<std::uint64_t>("a count");
  }

  std::vector<JobId> ids(Field which, std::string_view name) {
    field(which, name);
    std::vector<JobId> ids;
    for (std::size_t left = count(ids); left > 0; --left) ids.push_back(id());
    return ids;
  }

  std::optional<Service> server() {
    field(Field::active, "active");
    if (at_most(1, "0 or 1 active jobs") == 0) return std::nullopt;
    Service service;
    service.id = id();
    service.finish = tick();
    return service;
  }

  Event event() {
    Event event;
    event.tick = tick();
    if (take("completion")) {
      event.kind = Event::Kind::completion;
    } else if (!take("arrival")) {
      scanner_.expected("arrival or completion");
    }
    event.sequence = number<std::uint64_t>("a sequence number");
    event.id = id();
    return event;
  }

  void refuse_at_its_line(const std::optional<Flaw>& flaw) const {
    if (!flaw) return;
    throw InputError(flaw->message, flaw->field == Field::item
                                        ? item_lines_.at(flaw->item)
                                        : field_lines_.at(static_cast<std::size_t>(flaw->field)));
  }

  text::Scanner scanner_;
  std::array<std::size_t, static_cast<std::size_t>(Field::item)> field_lines_ = {};
  std::vector<std::uint32_t> item_lines_;
};

}  // namespace

Plan read_plan(std::string_view text) {
  Reader reader(text);
  Plan plan = reader.plan();
  reader.end_of_file();
  return plan;
}

Snapshot read_snapshot(std::string_view text) {
  Reader reader(text);
  Snapshot snapshot = reader.snapshot();
  reader.end_of_file();
  return snapshot;
}

StoredRecord read_record(std::string_view text) { return Reader(text).record(); }

}  // namespace simcheck::detail::simlab
