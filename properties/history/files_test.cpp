#include <gtest/gtest.h>

#include <array>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/history/files/report.hpp>

namespace simcheck::detail::history {
namespace {

using enum BuiltInSpec;

/// `passed`, the line of the culprit's invocation, or the error.
std::string outcome_of(const std::string& text, BuiltInSpec spec = cas_register) {
  try {
    const HistoryReport report = check_history(text, spec, {});
    const std::optional<OperationId> culprit = report.linearization.culprit;
    return culprit ? "line " + std::to_string(report.file.entries[*culprit].line) : "passed";
  } catch (const InputError& error) {
    return std::to_string(error.line()) + ": " + error.cause();
  }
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
      {"\n0 :invoke :enqueue 1", "2: the function \"enqueue\" is none of read, write and cas"},
      {"0 :invoke :cas 1", "1: expected [old new]"},
      {"0 :invoke :read nil\r0 :ok :read 1\r", "0: the lines end in carriage returns alone"},
      {std::string("\xff\xfe{\0", 4), "1: there is a zero byte"},
      {"{:process 0 :f :read}", "1: the operation has no 'type'"},
      {"\n{:process 0\n:f", "2: '}' is missing"},
      {"{:process}", "1: a map has a key without a value"},
      {"{:value \"\\q\"}", "1: a string has a bad escape"},
      {"{:value " + std::string(100'000, '['), "1: values are nested over 100 deep"},
      {"{\"value\":" + std::string(100'000, '['), "1: values are nested over 100 deep"},
      {"\n\n{\"process\": }", "3: bad JSON"},
  };
  for (const auto& [text, error] : cases) {
    EXPECT_EQ(outcome_of(text).substr(0, error.size()), error);
  }
}

TEST(HistoryFiles, AFailureShowsThePrefixAndTheCulprit) {
  const std::string log =
      "7 :invoke :write 3\n" + log_of({{"write", "1", "1"}, {"read", "nil", "2"}});
  EXPECT_EQ(report_text(check_history(log, cas_register, {})), R"(failed: not linearizable
operations: 2 done, 0 refused, 1 unknown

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
}  // namespace simcheck::detail::history
