#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/history/files/readings.hpp>
#include <simcheck/properties/history/files/report.hpp>
#include <simcheck/properties/history/history.hpp>
#include <simcheck/properties/history/specs/specs.hpp>

// What a file's functions and values mean to each built-in specification.
namespace simcheck::detail::history::files {
namespace {

using Symbol = std::uint32_t;

/// Numbers for values, which are quicker to copy and to hash. Nil is 0.
class Symbols {
 public:
  Symbols() { of("nil"); }

  Symbol of(const Datum& value) { return of(value.spelling()); }
  Symbol of(const std::string& spelling) {
    const auto [found, is_new] = symbols_.try_emplace(spelling, static_cast<Symbol>(texts_.size()));
    if (is_new) texts_.push_back(&found->first);
    return found->second;
  }

  [[nodiscard]] const std::string& text(Symbol symbol) const { return *texts_[symbol]; }

 private:
  std::unordered_map<std::string, Symbol> symbols_;
  std::vector<const std::string*> texts_;
};

bool is_delete(const Entry& entry) { return entry.is_any_of({"delete", "del"}); }

std::optional<bool> truth_of(const Datum& value) {
  const std::string name = value.kind == Datum::Kind::word ? value.name() : "";
  return name == "true" || name == "false" ? std::optional(name == "true") : std::nullopt;
}

/// Some clients learn what they wrote only when they have written it.
const Datum& written(const Entry& entry) {
  return entry.argument.is_nil() ? entry.result : entry.argument;
}

[[noreturn]] void refuse_function(const Entry& entry, std::string_view known) {
  throw InputError(fmt::format("the function {} is none of {}; is --spec right?",
                               text::excerpt(entry.function), known),
                   entry.line);
}

/// The elements of a queue or a set, given as a list or a set. Nil has none.
std::vector<Symbol> elements_of(const Datum& value, Symbols& symbols, std::size_t line) {
  if (!value.is_nil() && value.kind != Datum::Kind::list && value.kind != Datum::Kind::set) {
    refuse_value(value, "a set or a list of elements", line);
  }
  std::vector<Symbol> elements;
  elements.reserve(value.items.size());
  for (const Datum& element : value.items) elements.push_back(symbols.of(element));
  return elements;
}

struct RegisterDialect {
  using Spec = spec::Register<Symbol>;

  Spec initial(const Datum& value) { return {symbol_of(value)}; }

  Spec::Input input(const Entry& entry) {
    if (entry.is_read()) return Spec::read();
    if (entry.is_write()) return Spec::write(symbol_of(written(entry)));
    if (is_delete(entry)) return Spec::write(symbol_of({}));
    if (!entry.is_cas()) refuse_function(entry, "read, write, cas and delete");
    if (!entry.argument.is_pair()) refuse_value(entry.argument, "[old new]", entry.line);
    const Symbol expected = symbol_of(entry.argument.items[0]);
    return Spec::compare_and_set(expected, symbol_of(entry.argument.items[1]));
  }

  Spec::Output output(const Entry& entry) {
    if (entry.is_read()) return symbol_of(entry.result);
    return entry.is_cas() ? truth_of(entry.result).value_or(true) : Spec::Output();
  }

  [[nodiscard]] std::string show(const Spec::Output& output) const {
    if (const Symbol* value = std::get_if<Symbol>(&output)) return symbols.text(*value);
    return Spec::describe({}, output);
  }

  Symbol symbol_of(const Datum& value) {
    const bool is_empty = value.kind == Datum::Kind::string && value.text.empty();
    return symbols.of(is_empty && empty_is_nil ? Datum() : value);
  }

  bool empty_is_nil = false;  // As it is in a key-value store.
  Symbols symbols = {};
};

struct KeyValueDialect {
  using Spec = spec::KeyValue<std::monostate>;  // Keys are the history's objects.

  [[nodiscard]] Spec initial(const Datum& value) const { return {text_in(value, 0)}; }

  [[nodiscard]] Spec::Input input(const Entry& entry) const {
    if (is_delete(entry)) return Spec::put({}, {});
    if (entry.is_read()) return Spec::get({});
    if (!entry.is_write() && entry.function != "append") {
      if (entry.is_cas()) throw InputError("a history cannot have both cas and append", entry.line);
      refuse_function(entry, "get, put, append, cas and delete");
    }
    std::string value = text_in(written(entry), entry.line);
    return entry.is_write() ? Spec::put({}, std::move(value)) : Spec::append({}, std::move(value));
  }

  [[nodiscard]] Spec::Output output(const Entry& entry) const {
    return entry.is_read() ? text_in(entry.result, entry.ending_line) : "";
  }

  [[nodiscard]] std::string show(const Spec::Output& output) const {
    return has_appends || output.empty() ? Datum{Datum::Kind::string, output}.spelling() : output;
  }

  [[nodiscard]] std::string text_in(const Datum& value, std::size_t line) const {
    const bool is_string = value.kind == Datum::Kind::string;
    if (value.is_nil() || (is_string && (has_appends || value.text.empty()))) return value.text;
    if (has_appends) refuse_value(value, "a string, as the history has appends", line);
    return value.spelling();
  }

  bool has_appends = false;
};

struct QueueDialect {
  using Spec = spec::Queue<Symbol>;

  Spec initial(const Datum& value) { return {elements_of(value, symbols, 0)}; }

  Spec::Input input(const Entry& entry) {
    if (entry.function == "dequeue") return Spec::dequeue();
    if (entry.function != "enqueue") refuse_function(entry, "enqueue, dequeue and drain");
    if (written(entry).is_nil()) refuse_value({}, "an element to enqueue", entry.line);
    return Spec::enqueue(symbols.of(written(entry)));
  }

  Spec::Output output(const Entry& entry) {
    if (entry.function == "enqueue" || entry.result.is_nil()) return std::nullopt;
    return symbols.of(entry.result);
  }

  [[nodiscard]] std::string show(const Spec::Output& output) const {
    return symbols.text(output.value_or(0));
  }

  Symbols symbols;
};

/// A queue in which the parts of a drain come in their order.
struct DrainedQueue {
  struct Input {
    QueueDialect::Spec::Input operation;
    std::optional<std::uint32_t> follows;  // The part before it.
    std::optional<std::uint32_t> leads;    // Its own number, if another part follows.
    SIMCHECK_FIELDS(operation, follows, leads)
  };
  using Output = QueueDialect::Spec::Output;

  Output apply(const Input& input) {
    constexpr Symbol no_element = ~Symbol{0};
    if (input.follows && std::erase(leaders, *input.follows) == 0) return no_element;
    if (input.leads) leaders.insert(std::ranges::lower_bound(leaders, *input.leads), *input.leads);
    return queue.apply(input.operation);
  }

  QueueDialect::Spec queue;
  std::vector<std::uint32_t> leaders = {};  // The latest part of each drain that is under way.
  SIMCHECK_FIELDS(queue, leaders)
};

struct DrainedQueueDialect : QueueDialect {
  using Spec = DrainedQueue;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  Spec initial(const Datum& value) { return {QueueDialect::initial(value)}; }

  // The parts of a drain are neighbours among the entries.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  Spec::Input input(const Entry& entry) {
    const auto id = static_cast<std::uint32_t>(&entry - entries->data());
    const bool leads = id + 1 < entries->size() && (*entries)[id + 1].follows == id;
    return {QueueDialect::input(entry), entry.follows, leads ? std::optional(id) : std::nullopt};
  }

  const std::vector<Entry>* entries = nullptr;
};

struct LockDialect {
  using Spec = spec::Lock;

  static Spec initial(const Datum& value) {
    if (!value.is_nil() && !truth_of(value))
      refuse_value(value, "true if the lock is held at the start, or false", 0);
    return {truth_of(value).value_or(false)};
  }

  static Spec::Input input(const Entry& entry) {
    if (entry.is_any_of({"acquire", "lock"})) return Spec::acquire();
    if (!entry.is_any_of({"release", "unlock"})) refuse_function(entry, "acquire and release");
    return Spec::release();
  }

  static Spec::Output output(const Entry& entry) { return truth_of(entry.result).value_or(true); }
  static std::string show(Spec::Output output) { return output ? "true" : "false"; }
};

struct CounterDialect {
  using Spec = spec::Counter;

  static Spec initial(const Datum& value) { return {number_in(value, 0)}; }

  static Spec::Input input(const Entry& entry) {
    if (entry.is_read()) return Spec::read();
    if (entry.function == "add") return Spec::add(number_in(written(entry), entry.line));
    const std::int64_t amount = entry.argument.is_nil() ? 1 : number_in(entry.argument, entry.line);
    if (entry.is_any_of({"incr", "inc", "increment"})) return Spec::add(amount);
    if (!entry.is_any_of({"decr", "dec", "decrement"}))
      refuse_function(entry, "add, incr, decr and read");
    return Spec::add(static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(amount)));
  }

  static Spec::Output output(const Entry& entry) {
    return entry.is_read() ? Spec::Output(number_in(entry.result, entry.ending_line))
                           : std::nullopt;
  }

  static std::string show(const Spec::Output& output) { return Spec::describe({}, output); }

  static std::int64_t number_in(const Datum& value, std::size_t line) {
    const std::optional<std::int64_t> number = text::parse_number<std::int64_t>(value.spelling());
    if (!number && !value.is_nil()) refuse_value(value, "a whole number", line);
    return number.value_or(0);
  }
};

struct SetDialect {
  using Spec = spec::Set<Symbol>;

  Spec initial(const Datum& value) {
    Spec set;
    for (const Symbol element : elements_of(value, symbols, 0)) set.apply(Spec::add(element));
    return set;
  }

  static bool is_lookup(const Entry& entry) {
    return entry.function == "contains" || entry.function == "contains?";
  }

  Spec::Input input(const Entry& entry) {
    if (entry.is_read()) return Spec::read();
    if (is_lookup(entry)) return Spec::contains(symbols.of(entry.argument));
    if (entry.is_any_of({"add", "broadcast"})) return Spec::add(symbols.of(written(entry)));
    if (entry.function != "remove") refuse_function(entry, "add, remove, contains and read");
    return Spec::remove(symbols.of(written(entry)));
  }

  Spec::Output output(const Entry& entry) {
    const Datum& result = entry.result;
    if (is_lookup(entry)) {
      const std::optional<bool> found = truth_of(result.is_pair() ? result.items[1] : result);
      if (!found) refuse_value(result, "true or false", entry.ending_line);
      return *found;
    }
    if (!entry.is_read()) return {};
    std::vector<Symbol> elements = elements_of(result, symbols, entry.ending_line);
    std::ranges::sort(elements);
    return elements;
  }

  [[nodiscard]] std::string show(const Spec::Output& output) const {
    const auto* all = std::get_if<std::vector<Symbol>>(&output);
    if (all == nullptr) return Spec::describe({}, output);
    std::vector<std::string_view> texts;
    for (const Symbol element : *all) texts.emplace_back(symbols.text(element));
    return fmt::format("#{{{}}}", fmt::join(texts, " "));
  }

  Symbols symbols;
};

template <class Dialect>
void check_as(Dialect dialect, HistoryReport& report, const HistoryOptions& options) {
  History<typename Dialect::Spec> history(dialect.initial(options.initial.value_or(Datum())));
  Symbols keys;
  for (const std::uint32_t id : report.file.events) {
    const Entry& entry = report.file.entries[id];
    if (id == history.operations().size()) {
      history.invoke({}, dialect.input(entry), entry.key ? keys.of(*entry.key) : 0);
    } else if (entry.ending == Entry::Ending::done) {
      history.done(id, dialect.output(entry));
    } else {
      history.refused(id);
    }
  }
  report.linearization = history.check(options.budget);
  if (report.linearization.culprit && report.linearization.culprit_is_exact) {
    report.expected = dialect.show(history.expected(report.linearization));
  }
}

// The fast check lets the parts of a drain come in any order, so only its failure is final.
void check_as_queue(HistoryReport& report, const HistoryOptions& options) {
  check_as(QueueDialect(), report, options);
  if (report.linearization.verdict != Linearization::Verdict::passed) return;
  const std::vector<Entry>& entries = report.file.entries;
  std::vector<bool> placed(entries.size());
  for (const OperationId id : report.linearization.order) {
    placed[id] = true;
    if (placed[entries[id].follows.value_or(id)]) continue;
    check_as(DrainedQueueDialect{{}, &entries}, report, options);
    report.expected.clear();
    return;
  }
}

void check_as_key_value(HistoryReport& report, const HistoryOptions& options) {
  const std::vector<Entry>& entries = report.file.entries;
  const bool has_appends = std::ranges::count(entries, "append", &Entry::function) > 0;
  if (!has_appends && std::ranges::any_of(entries, &Entry::is_cas)) {
    check_as(RegisterDialect{.empty_is_nil = true}, report, options);
  } else {
    check_as(KeyValueDialect{has_appends}, report, options);
  }
}

}  // namespace

HistoryReport check_entries(Entries file, const HistoryOptions& options) {
  HistoryReport report{.file = std::move(file)};
  switch (options.spec) {
    case BuiltInSpec::cas_register:
      check_as(RegisterDialect(), report, options);
      break;
    case BuiltInSpec::key_value:
      check_as_key_value(report, options);
      break;
    case BuiltInSpec::queue:
      check_as_queue(report, options);
      break;
    case BuiltInSpec::set:
      check_as(SetDialect(), report, options);
      break;
    case BuiltInSpec::lock:
      check_as(LockDialect(), report, options);
      break;
    case BuiltInSpec::counter:
      check_as(CounterDialect(), report, options);
      break;
  }
  return report;
}

}  // namespace simcheck::detail::history::files
