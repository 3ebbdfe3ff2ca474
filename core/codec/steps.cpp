#include <fmt/format.h>

#include <unordered_set>

#include <simcheck/core/codec/steps.hpp>
#include <simcheck/core/kernel/base/errors.hpp>

namespace simcheck::detail::codec {
namespace {

Word word_from(const std::string& text, const text::Scanner& scanner) {
  if (text.empty() || text.find('\0') != std::string::npos) {
    throw InputError("expected a name, found " + text::excerpt(text), scanner.line());
  }
  return Word::intern(text);
}

std::uint32_t read_ordinal(text::Scanner& scanner, std::string_view what) {
  const auto number = scanner.number<std::uint32_t>(what);
  if (number == 0) throw InputError(fmt::format("expected {}, found 0", what), scanner.line());
  return number;
}

/// Reads what follows a choice's label. Since version 2 its value may be any that a generator
/// gives.
run::Choice read_choice(Word label, text::Scanner& scanner, unsigned version) {
  run::Choice choice{label};
  if (scanner.take_adjacent('@')) {
    choice.occurrence = read_ordinal(scanner, "an occurrence from 1 after @") - 1;
  }
  if (!scanner.take('=')) scanner.expected("= after a choice's label");
  if (version == 1) {
    choice.value = scanner.number<std::int64_t>("a choice's value, a whole number");
    return choice;
  }
  Value value = scanner.value();
  const auto number = text::parse_number<std::int64_t>(value.text);
  // A number that is spelt in another way, such as 007 or -0, may be text or a real.
  if (value.kind == Value::Kind::atom && number && std::to_string(*number) == value.text) {
    choice.value = *number;
  } else {
    choice.drawn = std::make_shared<const fields::Drawn>(fields::Drawn{std::move(value)});
  }
  return choice;
}

}  // namespace

void append_choices(std::string& out, const std::vector<run::Choice>& choices) {
  const auto line = std::back_inserter(out);
  for (const run::Choice& choice : choices) {
    fmt::format_to(line, " {}", text::spell(choice.label.text()));
    if (choice.occurrence != 0) fmt::format_to(line, "@{}", choice.occurrence + 1);
    fmt::format_to(line, "={}", choice.text());
  }
}

std::vector<run::Choice> read_choices(text::Scanner& scanner) {
  std::vector<run::Choice> choices;
  while (!scanner.at_line_end()) {
    choices.push_back(read_choice(word_from(scanner.atom("a choice"), scanner), scanner, 2));
  }
  return choices;
}

void append_steps(std::string& out, const std::vector<run::RecordedStep>& steps,
                  std::optional<std::size_t> loop) {
  std::unordered_set<std::uint32_t> causes;
  for (const run::RecordedStep& step : steps) {
    if (step.rank != 0 && step.cause.value_or(0) != 0) causes.insert(step.cause.value_or(0));
  }
  const auto line = std::back_inserter(out);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const run::RecordedStep& step = steps[i];
    if (i == loop) out += "loop\n";
    fmt::format_to(line, "{} {}", step.time ? std::to_string(*step.time) : "-", step.action.text());
    append_choices(out, step.choices);
    if (step.rank != 0) fmt::format_to(line, " @{}", step.rank);
    if (step.rank != 0 && step.cause) fmt::format_to(line, " *{}", *step.cause);
    if (causes.contains(step.id)) fmt::format_to(line, " &{}", step.id);
    out += '\n';
  }
}

bool at_step(text::Scanner& scanner) {
  const char first = scanner.peek();
  return first == '-' || (first >= '0' && first <= '9');
}

run::RecordedStep read_step(text::Scanner& scanner, unsigned version) {
  run::RecordedStep step;
  if (!scanner.take_keyword("-")) step.time = scanner.number<Ticks>("a step's time, or -");
  step.action.verb = word_from(scanner.atom("a step's verb"), scanner);

  std::size_t arguments = 0;
  while (!scanner.at_line_end()) {
    if (scanner.take('@')) {
      step.rank = read_ordinal(scanner, "a rank from 1 after @");
    } else if (scanner.take('*')) {
      step.cause = scanner.number<std::uint32_t>("a step's id after *");
    } else if (scanner.take('&')) {
      step.id = read_ordinal(scanner, "an id from 1 after &");
    } else {
      const Word word = word_from(scanner.atom("an argument or a choice"), scanner);
      if (scanner.rest().starts_with('@') || scanner.peek() == '=') {
        step.choices.push_back(read_choice(word, scanner, version));
      } else if (arguments < Action::max_arguments) {
        step.action.arguments.at(arguments++) = word;
      } else {
        throw InputError(
            fmt::format("expected at most {} arguments in a step", Action::max_arguments),
            scanner.line());
      }
    }
  }
  if (step.cause && step.rank == 0) step.rank = 1;
  return step;
}

}  // namespace simcheck::detail::codec
