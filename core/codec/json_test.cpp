#include <gmock/gmock.h>

#include <string>
#include <vector>

#include <simcheck/core/codec/json.hpp>
#include <simcheck/core/kernel/base/errors.hpp>

namespace simcheck::detail::codec {
namespace {

TEST(Json, KeepsTheOrderOfKeysTheirLinesAndEveryDigit) {
  const JsonValue object =
      parse_json("{\"z\": 123456789012345678901234567890,\n\"a\": [7\n, \"7\"]}");
  ASSERT_EQ(object.items.size(), 2U);
  EXPECT_EQ(object.items[0].key, "z");
  EXPECT_EQ(object.items[0].text, "123456789012345678901234567890");
  const std::vector<JsonValue>& sevens = object.items[1].items;
  EXPECT_EQ(sevens.at(0).line, 2U);
  EXPECT_EQ(sevens.at(0).kind, JsonValue::Kind::number);
  EXPECT_EQ(sevens.at(1).line, 3U);
  EXPECT_EQ(sevens.at(1).kind, JsonValue::Kind::string);
}

TEST(Json, ASequenceIsLinesOrOneArray) {
  for (const char* text : {"{}\r\n\r\n{\"a\": 1}\r\n", "[{},\n\n{\"a\": 1}]"}) {
    std::vector<unsigned> lines;
    parse_json_sequence(text, {},
                        [&lines](const JsonValue& value) { lines.push_back(value.line); });
    EXPECT_THAT(lines, testing::ElementsAre(1, 3));
  }
}

TEST(Json, ErrorsNameTheLineAndTheCause) {
  const auto error_of = [](const char* text) {
    try {
      parse_json(text, {.nesting = 2, .values = 4});
    } catch (const InputError& error) {
      return std::to_string(error.line()) + ": " + error.cause();
    }
    return std::string();
  };
  EXPECT_EQ(error_of("{\"a\": 1,\n\"a\": 2}"), "2: the key \"a\" is given twice");
  EXPECT_EQ(error_of("[[\n[]]]"), "2: nested deeper than the limit of 2");
  EXPECT_EQ(error_of("[1, 2, 3, 4]"), "1: more than the limit of 4 values");
  EXPECT_THAT(error_of("{}\n{}"), testing::StartsWith("2: not valid JSON: "));
}

}  // namespace
}  // namespace simcheck::detail::codec
