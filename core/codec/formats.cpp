#include <fmt/format.h>

#include <algorithm>

#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/codec/steps.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>

namespace simcheck::detail::codec {
namespace {

constexpr std::string_view plan_header = "SIMCHECK_PLAN";
constexpr std::string_view record_header = "SIMCHECK_RECORD";
constexpr std::string_view snapshot_header = "SIMCHECK_SNAPSHOT";
constexpr unsigned latest_version = 2;

/// Fills lines that start with `keyword` with an object's members.
void append_members(std::string& out, std::string_view keyword, const Value& object) {
  std::size_t used = text::text_width;
  for (const Value& member : object.items) {
    std::string text = ' ' + text::spell(member.key) + '=';
    text::append_wrapped(text, member);
    if (used + text.size() > text::text_width) {
      if (&member != object.items.data()) out += '\n';
      out += keyword;
      used = keyword.size();
    }
    out += text;
    used += text.size();
  }
  if (!object.items.empty()) out += '\n';
}

/// Whether version 1 has no way to write these steps.
bool needs_version_2(const std::optional<run::RecordedStep>& start,
                     const std::vector<run::RecordedStep>& steps) {
  return start || std::ranges::any_of(steps, [](const run::RecordedStep& step) {
           return std::ranges::any_of(step.choices,
                                      [](const run::Choice& choice) { return !!choice.drawn; });
         });
}

/// A file has the oldest version that can say what it holds, so that older programs can read it.
std::string write_setup(std::string_view header, const run::Setup& setup, bool new_syntax = false) {
  const unsigned version = new_syntax ? latest_version : setup.rules.value_or(1);
  std::string out = fmt::format("{} {}\nmodel {}\n", header, version, text::spell(setup.model));
  if (setup.rules.value_or(version) != version) out += fmt::format("rules {}\n", *setup.rules);
  if (!setup.bug.empty()) out += fmt::format("bug {}\n", text::spell(setup.bug));
  append_members(out, "plan", setup.plan);
  return out;
}

void append_start(std::string& out, const std::optional<run::RecordedStep>& start) {
  if (!start) return;
  out += "start";
  append_choices(out, start->choices);
  out += '\n';
}

std::uint64_t read_hash(text::Scanner& scanner) {
  const std::string text = scanner.atom("16 hexadecimal digits");
  std::uint64_t hash = 0;
  const char* const end = text.data() + text.size();
  if (text.size() != 16 || std::from_chars(text.data(), end, hash, 16).ptr != end) {
    throw InputError("expected 16 hexadecimal digits, found " + text::excerpt(text),
                     scanner.line());
  }
  return hash;
}

/// Takes a keyword that may stand only once.
bool take_once(text::Scanner& scanner, std::string_view keyword, bool seen) {
  if (!scanner.take_keyword(keyword)) return false;
  if (seen) throw InputError(fmt::format("expected only one {} line", keyword), scanner.line());
  return true;
}

bool take_start(text::Scanner& scanner, unsigned version, std::optional<run::RecordedStep>& start) {
  if (version < 2 || !take_once(scanner, "start", start.has_value())) return false;
  start.emplace().choices = read_choices(scanner);
  return true;
}

/// Returns the format's version.
unsigned read_header(text::Scanner& scanner, std::string_view header) {
  scanner.next_line();
  if (!scanner.take_keyword(header)) scanner.expected(header);
  const auto version = scanner.number<unsigned>("a format version");
  if (version < 1 || version > latest_version) {
    throw InputError(
        fmt::format("expected format version 1 to {}, found {}; a later simcheck may read it",
                    latest_version, version),
        scanner.line());
  }
  scanner.end_line();
  return version;
}

/// Reads what all three formats share. `read_line` takes any other line, or returns false.
template <class ReadLine>
run::Setup read_document(std::string_view text, std::string_view header,
                         std::string_view other_lines, const ReadLine& read_line) {
  if (text.size() > max_document_bytes) {
    throw InputError(fmt::format("larger than the limit of {} MiB", max_document_bytes >> 20));
  }
  text::Scanner scanner(text);
  const unsigned version = read_header(scanner, header);

  run::Setup setup;
  scanner.next_line();
  if (!scanner.take_keyword("model")) scanner.expected("a model line");
  setup.model = scanner.atom("a model's name");
  setup.plan.line = static_cast<std::uint32_t>(scanner.line());
  scanner.end_line();

  while (scanner.next_line(), !scanner.take_keyword("end")) {
    if (take_once(scanner, "bug", !setup.bug.empty())) {
      setup.bug = scanner.atom("a planted bug's name");
      if (text::equal_ignoring_case(setup.bug, "none")) setup.bug.clear();
    } else if (scanner.take_keyword("plan")) {
      if (setup.plan.items.empty()) setup.plan.line = static_cast<std::uint32_t>(scanner.line());
      while (!scanner.at_line_end()) setup.plan.items.push_back(scanner.member());
    } else if (version > 1 && take_once(scanner, "rules", setup.rules.has_value())) {
      setup.rules = scanner.number<unsigned>("a version of the rules");
      if (*setup.rules < 1 || *setup.rules > version) {
        throw InputError(fmt::format("expected rules 1 to {}, found {}", version, *setup.rules),
                         scanner.line());
      }
    } else if (!read_line(scanner, version)) {
      scanner.expected(fmt::format("bug, plan{} or end", other_lines));
    }
    scanner.end_line();
  }
  if (scanner.next_line()) scanner.expected("nothing after end");
  if (!setup.rules) setup.rules = version;
  return setup;
}

bool read_record_line(text::Scanner& scanner, unsigned version, run::Record& record) {
  if (take_start(scanner, version, record.start)) return true;
  if (at_step(scanner)) {
    record.steps.push_back(read_step(scanner, version));
  } else if (take_once(scanner, "known", record.known.has_value())) {
    std::string reason = scanner.peek() == '"' ? scanner.atom("a reason") : scanner.rest_of_line();
    if (reason.empty()) scanner.expected("a reason after known");
    record.known = std::move(reason);
  } else if (take_once(scanner, "loop", record.loop.has_value())) {
    record.loop = record.steps.size();
    if (!scanner.at_line_end() || !scanner.next_line() || !at_step(scanner)) {
      scanner.expected("a step on the line after loop");
    }
    record.steps.push_back(read_step(scanner, version));
  } else if (take_once(scanner, "fails", record.failure.has_value())) {
    model::Failure& failure = record.failure.emplace();
    failure.property = scanner.atom("a property's name");
    if (scanner.take_keyword("at")) failure.site = scanner.atom("the place of the failure");
  } else if (take_once(scanner, "digest", record.digest.has_value())) {
    record.digest = read_hash(scanner);
  } else {
    return false;
  }
  return true;
}

Word read_word(text::Scanner& scanner) {
  Word word;
  const Value value = scanner.value();
  try {
    from_value(value, word);
  } catch (const InputError& error) {
    fields::rethrow_at(error, value);
  }
  return word;
}

bool read_snapshot_line(text::Scanner& scanner, unsigned version, run::Snapshot& snapshot) {
  if (take_start(scanner, version, snapshot.start)) return true;
  const bool has_state = snapshot.state.kind != Value::Kind::nil;
  if (!has_state && at_step(scanner)) {
    snapshot.steps.push_back(read_step(scanner, version));
  } else if (snapshot.steps.empty() && take_once(scanner, "state", has_state)) {
    snapshot.events = scanner.number<std::uint64_t>("the number of events so far");
    snapshot.state = scanner.value();
    if (snapshot.state.kind == Value::Kind::nil) {
      throw InputError("expected the model's state, found nil", scanner.line());
    }
  } else if (has_state && scanner.take_keyword("chain")) {
    run::Chain& chain = snapshot.chains[read_word(scanner)];
    chain.length = scanner.number<std::uint64_t>("the actor's number of steps");
    chain.hash = read_hash(scanner);
  } else if (has_state && scanner.take_keyword("goal")) {
    bool& met = snapshot.goals[read_word(scanner)];
    met = scanner.take_keyword("met");
    if (!met && !scanner.take_keyword("pending")) scanner.expected("met or pending");
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string write_plan(const run::Setup& setup) {
  return write_setup(plan_header, setup) + "end\n";
}

run::Setup read_plan(std::string_view text) {
  return read_document(text, plan_header, "",
                       [](text::Scanner& /*scanner*/, unsigned /*version*/) { return false; });
}

std::string write_record(const run::Record& record) {
  std::string out =
      write_setup(record_header, record.setup, needs_version_2(record.start, record.steps));
  if (record.known) out += fmt::format("known {}\n", text::spell(*record.known));
  append_start(out, record.start);
  append_steps(out, record.steps, record.loop);
  if (record.failure) {
    out += "fails " + text::spell(record.failure->property);
    if (!record.failure->site.empty()) out += " at " + text::spell(record.failure->site);
    out += '\n';
  }
  if (record.digest) out += fmt::format("digest {:016x}\n", *record.digest);
  return out + "end\n";
}

run::Record read_record(std::string_view text) {
  run::Record record;
  record.setup = read_document(text, record_header, ", known, a step, loop, fails, digest",
                               [&](text::Scanner& scanner, unsigned version) {
                                 return read_record_line(scanner, version, record);
                               });
  return record;
}

std::string write_snapshot(const run::Snapshot& snapshot) {
  std::string out =
      write_setup(snapshot_header, snapshot.setup, needs_version_2(snapshot.start, snapshot.steps));
  append_start(out, snapshot.start);
  append_steps(out, snapshot.steps);
  if (snapshot.state.kind != Value::Kind::nil) {
    out += fmt::format("state {} ", snapshot.events);
    text::append_wrapped(out, snapshot.state);
    out += '\n';
  }
  for (const auto& [actor, chain] : snapshot.chains) {
    out +=
        fmt::format("chain {} {} {:016x}\n", text::spell(actor.text()), chain.length, chain.hash);
  }
  for (const auto& [goal, met] : snapshot.goals) {
    out += fmt::format("goal {} {}\n", text::spell(goal.text()), met ? "met" : "pending");
  }
  return out + "end\n";
}

run::Snapshot read_snapshot(std::string_view text) {
  run::Snapshot snapshot;
  snapshot.setup =
      read_document(text, snapshot_header, ", steps or else state with chain and goal,",
                    [&](text::Scanner& scanner, unsigned version) {
                      return read_snapshot_line(scanner, version, snapshot);
                    });
  return snapshot;
}

bool has_header(std::string_view text, std::string_view prefix) {
  text::Scanner scanner(text);
  return scanner.next_line() &&
         text::equal_ignoring_case(scanner.rest().substr(0, prefix.size()), prefix);
}

}  // namespace simcheck::detail::codec
