#include <gmock/gmock.h>

#include <array>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/history/files/report.hpp>

namespace simcheck::detail::history::files {
namespace {

using enum BuiltInSpec;

/// `passed`, the line of the culprit's invocation, or the error.
std::string outcome_of(const std::string& text, const HistoryOptions& options) {
  try {
    const HistoryReport report = check_history(text, options);
    if (!report.ambiguity.empty()) return "ambiguous";
    const std::optional<OperationId> culprit = report.linearization.culprit;
    return culprit ? "line " + std::to_string(report.file.entries[*culprit].line) : "passed";
  } catch (const InputError& error) {
    return std::to_string(error.line()) + ": " + error.cause();
  }
}

std::string outcome_of(const std::string& text, BuiltInSpec spec = cas_register) {
  return outcome_of(text, {.spec = spec});
}

/// A log in which one process does these in turn. Each is a function, an argument and a result.
std::string log_of(const std::vector<std::array<std::string, 3>>& operations) {
  std::string text;
  for (const auto& [function, argument, result] : operations) {
    text.append("0 :invoke :").append(function).append(" ").append(argument);
    text.append("\n0 :ok :").append(function).append(" ").append(result).append("\n");
  }
  return text;
}

TEST(HistoryFiles, EveryNotationTellsTheSameStory) {
  // A write of 1, then a read of what replaces the @.
  for (const std::string text : {
           "INFO  jepsen.util - 0\t:invoke\t:write\t1\nINFO  jepsen.util - 0\t:ok\t:write\t1\n"
           "INFO  jepsen.util - 1\t:invoke\t:read\tnil\nINFO  jepsen.util - 1\t:ok\t:read\t@",
           "\xef\xbb\xbf"
           "0 :INVOKE :Write +1\r\n0 :ok :write 1\r\n1 :invoke :read nil\r\n\r\n"
           "INFO [12:00] jepsen worker 1 - jepsen.util :nemesis :info :start 1 :ok \"cut (\r\n"
           "INFO [12:00] jepsen worker 1 - jepsen.util 1 :ok :read @\r\n",
           "{:process 0, :type :invoke, :f :write, :value 1N}\n{:process 0 :type :ok :f :write}\n"
           "{:process 1 :type :invoke :f :read} ; a comment {\n#_{:dropped 1}\n"
           "#jepsen.history.Op{:process 1 :type :ok :f :read :value @ :at #inst \"x\\\"\\n\"}",
           "[{:process 0 :type :invoke :f :write :value 1} {:process :nemesis :type :info}\n"
           " {:process 0 :type :ok :f :write :value 1 :error [\\] #{1 (2)} ##NaN]}\n"
           " {:process 1 :type :invoke :f :read}\n {:process 1 :type :ok :f :read :value @}]",
           R"({"process": 0, "type": "invoke", "f": "write", "value": 1.0}
              {"process": 0, "type": "ok", "f": "write"}
              {"Process": "b", "Type": "Invoke", "F": "read", "value": null}
              {"process": "b", "type": "ok", "f": "read", "value": @})",
           R"([{"process": 0, "type": "invoke", "f": "write", "value": 1},
               {"process": 0, "type": "ok", "f": "write"},
               {"process": 1, "type": "invoke",
                "f": "read"}, {"process": 1, "type": "ok", "f": "read", "value": @}])",
       }) {
    SCOPED_TRACE(text);
    const auto reading = [&text](const char* value) {
      return outcome_of(std::string(text).replace(text.find('@'), 1, value));
    };
    EXPECT_EQ(reading("1"), "passed");
    EXPECT_EQ(reading("2"), "line 3");
    EXPECT_EQ(reading("\"1\""), "line 3");
  }
}

TEST(HistoryFiles, AFailHadNoEffectAndAnInfoMayHaveOneLater) {
  const std::string reads = log_of({{"read", "nil", "nil"}, {"read", "nil", "1"}});
  EXPECT_EQ(outcome_of("1 :invoke :write 1\n1 :fail :write 1\n" + reads), "line 5");
  EXPECT_EQ(outcome_of("1 :invoke :write 1\n1 :info :write \"timed out\n" + reads), "passed");
  EXPECT_EQ(outcome_of("0 :invoke :write 1\n" + reads), "passed");
}

TEST(HistoryFiles, EachSpecificationHasItsFunctions) {
  struct Case {
    BuiltInSpec spec;
    std::vector<std::array<std::string, 3>> operations;  // Only the last is wrong.
  };
  const std::vector<Case> cases = {
      {cas_register,
       {{"cas", "[nil 1]", "[nil 1]"}, {"cas", "[0 2]", "false"}, {"cas", "[2 3]", "[2 3]"}}},
      {cas_register,
       {{"write", "[:a 1]", "[:a 1]"},
        {"read", "[:b nil]", "[:b nil]"},
        {"read", "[:a nil]", "[:a nil]"}}},
      {cas_register,
       {{"write", "{:a 1 :b #{2 3}}", "nil"},
        {"read", "nil", "{:b #{3 2} :a 1}"},
        {"read", "nil", "{:a 1}"}}},
      {cas_register,
       {{"write", "99999999999999999998", "nil"}, {"read", "nil", "99999999999999999999"}}},
      {key_value,
       {{"get", "[1 nil]", R"([1 ""])"},
        {"append", R"([1 "\u00e9"])", "nil"},
        {"get", "[1 nil]", R"([1 "é"])"},
        {"get", "[2 nil]", R"([2 "é"])"}}},
      {queue,
       {{"dequeue", "nil", "nil"},
        {"enqueue", "1", "1"},
        {"enqueue", "2", "2"},
        {"dequeue", "nil", "2"}}},
      {set,
       {{"add", "2", "2"},
        {"add", "1", "1"},
        {"read", "nil", "#{1 2}"},
        {"remove", "1", "1"},
        {"contains", "1", "false"},
        {"read", "nil", "[1 2]"}}},
  };
  for (auto [spec, operations] : cases) {
    SCOPED_TRACE(log_of(operations));
    EXPECT_EQ(outcome_of(log_of(operations), spec),
              "line " + std::to_string((2 * operations.size()) - 1));
    operations.pop_back();
    EXPECT_EQ(outcome_of(log_of(operations), spec), "passed");
  }
}

TEST(HistoryFiles, BadInputIsRefusedWithItsLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "0: found no operations"},
      {"// a title\n{\"process\": 0}", "1: this is no log, and nothing may stand before"},
      {"0 :ok :read 1", "1: process \"0\" has invoked nothing"},
      {"0 :invoke :read nil\n0 :okay :read 1", "2: the type \":okay\" is none of"},
      {"0 :invoke :read nil\n0 :ok :read", "2: expected a process, a type, a function and a value"},
      {"0 :invoke :read nil\n0 :ok :write 1", "2: this completion has another function"},
      {"\n0 :invoke :enqueue 1",
       "2: the function \"enqueue\" is none of read, write, cas and delete"},
      {"0 :invoke :cas 1", "1: expected [old new]"},
      {"0 :invoke :read nil\r0 :ok :read 1\r", "0: the lines end in carriage returns alone"},
      {std::string("\xff\xfe{\0", 4), "1: there is a zero byte"},
      {"{:process 0 :f :read}", "1: the operation has no 'type'"},
      {"\n{:process 0\n:f", "2: '}' is missing"},
      {"{:process}", "1: a map has a key without a value"},
      {"{:value \"\\q\"}", "1: a string has a bad escape"},
      {"{:value " + std::string(100'000, '['), "1: values are nested over 100 deep"},
      {"{\"value\":" + std::string(100'000, '['), "1: nested deeper than the limit of 100"},
      {"\n\n{\"process\": }", "3: not valid JSON"},
  };
  for (const auto& [text, error] : cases) {
    EXPECT_EQ(outcome_of(text).substr(0, error.size()), error);
  }
}

std::string hint_for(const std::string& text) {
  const std::vector<std::string> hints = check_history(text, {}).hints;
  return hints.empty() ? "" : hints.front();
}

TEST(HistoryFiles, TheInitialValueCanBeNamed) {
  const std::string log = log_of({{"read", "nil", "0"}});
  EXPECT_EQ(outcome_of(log), "line 1");
  EXPECT_THAT(hint_for(log), testing::HasSubstr("was 0, which --initial"));
  EXPECT_EQ(outcome_of(log, {.initial = Datum::word("0")}), "passed");
  EXPECT_EQ(outcome_of(log, {.initial = Datum::word("1")}), "line 1");
  EXPECT_EQ(outcome_of(log_of({{"dequeue", "nil", "4"}}),
                       {.spec = queue, .initial = read_edn_line("[4 5]", 1, 1).at(0)}),
            "passed");
  EXPECT_EQ(hint_for(log_of({{"write", "1", "1"}, {"read", "nil", "0"}})), "");
}

TEST(HistoryFiles, AFailureThatKnossosWouldAcceptNamesTheRule) {
  const std::string nil_read = log_of({{"write", "1", "1"}, {"read", "nil", "nil"}});
  const std::string other_write = log_of({{"write", "1", "2"}, {"read", "nil", "2"}});
  for (const std::string& log : {nil_read, other_write}) {
    EXPECT_EQ(outcome_of(log), "line 3");
    EXPECT_EQ(outcome_of(log, {.rules = Rules::knossos}), "passed");
  }
  EXPECT_THAT(hint_for(nil_read), testing::HasSubstr("a read of nil"));
  EXPECT_THAT(hint_for(other_write), testing::HasSubstr("its completion says, as on line 2"));
}

TEST(HistoryFiles, IndependentKeysAreToldOrAskedFor) {
  const std::string no_reads =
      log_of({{"write", "[7 1]", "[7 1]"}, {"cas", "[7 [1 2]]", "[7 [1 2]]"}});
  EXPECT_EQ(outcome_of(no_reads), "passed");
  EXPECT_EQ(outcome_of(no_reads, key_value), "passed");
  EXPECT_EQ(outcome_of(no_reads + log_of({{"cas", "[7 [1 3]]", "[7 [1 3]]"}}), key_value),
            "line 5");
  EXPECT_EQ(outcome_of(no_reads, {.keys = Keys::none}), "line 3");

  const std::string writes = log_of({{"write", "[1 5]", "[1 5]"}, {"write", "[2 6]", "[2 6]"}});
  const std::string either = writes + log_of({{"read", "[1 5]", "[1 5]"}});
  EXPECT_EQ(outcome_of(writes), "passed");
  EXPECT_EQ(outcome_of(either), "ambiguous");
  EXPECT_EQ(outcome_of(either, {.keys = Keys::independent}), "passed");
  EXPECT_EQ(outcome_of(either, {.keys = Keys::none}), "line 5");
}

TEST(HistoryFiles, ADrainTakesEverythingInOrder) {
  const std::string filled = log_of({{"enqueue", "1", "1"}, {"enqueue", "2", "2"}});
  // The second form overlaps another operation.
  for (const char* meanwhile : {"", "1 :invoke :dequeue nil\n1 :ok :dequeue nil\n"}) {
    const auto drained = [&](const char* elements) {
      return outcome_of(filled + "0 :invoke :drain nil\n" + meanwhile + "0 :ok :drain " + elements,
                        queue);
    };
    EXPECT_EQ(drained("[1 2]"), "passed");
    EXPECT_NE(drained("[2 1]"), "passed");
    EXPECT_NE(drained("[1]"), "passed");
  }
  const std::string then_empty = log_of({{"dequeue", "nil", "nil"}});
  EXPECT_EQ(outcome_of(filled + "1 :invoke :drain nil\n" + then_empty, queue), "passed");
}

TEST(HistoryFiles, LocksCountersAndDeletes) {
  const std::array<std::string, 3> acquire = {"acquire", "nil", "nil"};
  const std::array<std::string, 3> release = {"release", "nil", "nil"};
  EXPECT_EQ(outcome_of(log_of({acquire, release, acquire}), lock), "passed");
  EXPECT_EQ(outcome_of(log_of({acquire, acquire}), lock), "line 3");
  EXPECT_EQ(outcome_of(log_of({release}), lock), "line 1");
  EXPECT_EQ(outcome_of("1 :invoke :release nil\n" + log_of({acquire, acquire}), lock), "passed");
  EXPECT_EQ(
      outcome_of(log_of({{"add", "2", "2"}, {"add", "-5", "-5"}, {"read", "nil", "-3"}}), counter),
      "passed");
  EXPECT_EQ(outcome_of(log_of({{"add", "2", "2"}, {"read", "nil", "0"}}), counter), "line 3");
  EXPECT_EQ(
      outcome_of(log_of({{"write", "1", "1"}, {"delete", "nil", "nil"}, {"read", "nil", "1"}})),
      "line 5");
}

TEST(HistoryFiles, OtherProcessesArePassedOverAndTransactionsRefused) {
  EXPECT_EQ(
      outcome_of("{:type :invoke :f :write :value 1 :process 0} {:type :info :process :checker}"),
      "passed");
  for (const char* function : {"txn", "read"}) {
    EXPECT_THAT(outcome_of(log_of({{function, "[[:r 1 nil] [:r 2 nil]]", "[[:r 1 3] [:r 2 4]]"}})),
                testing::StartsWith("1: this is a history of transactions"));
  }
}

TEST(HistoryFiles, AFailureShowsThePrefixAndTheCulprit) {
  const std::string log =
      "7 :invoke :write 3\n" + log_of({{"write", "1", "1"}, {"read", "nil", "2"}});
  EXPECT_EQ(report_text(check_history(log, {})), R"(operations: 2 done, 0 refused, 1 unknown

The longest linearizable prefix, with lines of the file:
          2-3  process 0  write 1 -> ok
Cannot be placed:
          4-5  process 0  read -> 2
After that prefix it would return 1.
Under way at the time, and not in the prefix:
            1  process 7  write 3 -> unknown
)");
}

}  // namespace
}  // namespace simcheck::detail::history::files
