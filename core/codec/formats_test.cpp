#include <gmock/gmock.h>

#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/base/random.hpp>

namespace simcheck::detail::codec {
namespace {

constexpr std::string_view sample_record = R"text(SIMCHECK_RECORD 1
model raft
bug forgets-vote
plan nodes=3 script=[{at=5 node=n1}]
known "upstream's bug #7"
150 timer n1 election &1
151 deliver n1 n3 RequestVote torn-write=1 size@2=-4 @2 *1
loop
- "odd verb" 7
fails election-safety at "f(int, int)"
digest 5d1c0a7e93b2f644
end
)text";

constexpr std::string_view sample_snapshot = R"(SIMCHECK_SNAPSHOT 1
model counter
state 2 {value=1}
chain "" 1 00000000000000ff
chain n1 1 0000000000000001
goal settles pending
end
)";

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result(text);
  for (std::size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size()) {
    result.replace(at, from.size(), to);
  }
  return result;
}

std::string refusal_of(std::string_view record) {
  try {
    read_record(record);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Formats, ARecordReadsAsWritten) {
  const run::Record record = read_record(sample_record);
  ASSERT_EQ(record.steps.size(), 3U);
  const run::RecordedStep& delivery = record.steps[1];
  EXPECT_TRUE(delivery.action.is_like(Action("deliver", NodeId{0}, NodeId{2}, "RequestVote")));
  EXPECT_EQ(delivery.time, 151);
  EXPECT_EQ(delivery.choices[1].occurrence, 1U);
  EXPECT_EQ(delivery.choices[1].value, -4);
  EXPECT_EQ(delivery.rank, 2U);
  EXPECT_EQ(delivery.cause, record.steps[0].id);
  EXPECT_EQ(record.loop, 2U);
  EXPECT_EQ(record.digest, 0x5d1c0a7e93b2f644U);
  EXPECT_EQ(write_record(record), sample_record);
}

TEST(Formats, ASnapshotReadsAsWritten) {
  EXPECT_EQ(write_snapshot(read_snapshot(sample_snapshot)), sample_snapshot);
}

TEST(Formats, AFileAsPeopleSaveItReadsAsTheCleanOne) {
  const std::string clean(sample_record);
  for (const std::string& variant :
       {replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"), "\xef\xbb\xbf" + clean,
        replaced(clean, "\n", " \t# note\n\n"), replaced(clean, "1 ", "1\t"),
        replaced(replaced(clean, "model", "Model"), "SIMCHECK_RECORD", "simcheck_record"),
        replaced(clean, "\"upstream's bug #7\"", "upstream's bug #7 "),
        clean.substr(0, clean.size() - 1)}) {
    EXPECT_EQ(write_record(read_record(variant)), clean) << variant;
  }
}

TEST(Formats, EveryCutIsRefused) {
  for (std::size_t size = 0; size + 1 < sample_record.size(); ++size) {
    EXPECT_THAT(refusal_of(sample_record.substr(0, size)), testing::HasSubstr("expected")) << size;
  }
}

TEST(Formats, AnErrorGivesTheLineAndWhatWasExpected) {
  EXPECT_EQ(refusal_of(replaced(sample_record, "150", "15o")),
            "line 6: expected a step's time, or -, found \"15o\"");
  EXPECT_THAT(refusal_of(replaced(sample_record, "RECORD 1", "RECORD 3")),
              testing::StartsWith("line 1: expected format version 1 to 2, found 3"));
  EXPECT_EQ(refusal_of(std::string(sample_record) + "more"),
            "line 13: expected nothing after end, found \"more\"");
  EXPECT_THAT(refusal_of(std::string_view("\xff\xfeS\0", 4)), testing::HasSubstr("UTF-16"));
}

TEST(Formats, Version2HoldsTheStartAndDrawnValues) {
  const std::string text = R"(SIMCHECK_RECORD 2
model mail
rules 1
start id=3 id@2=1
- post size=-7 items=[0 900] name=007 batch={id=7 note="a b"}
end
)";
  const run::Record record = read_record(text);
  EXPECT_EQ(record.setup.rules, 1U);
  EXPECT_EQ(record.start.value().choices.at(1).occurrence, 1U);
  EXPECT_EQ(record.steps.at(0).choices.at(0).value, -7);
  EXPECT_EQ(record.steps.at(0).choices.at(2).text(), "007");
  EXPECT_EQ(write_record(record), text);
  EXPECT_THAT(refusal_of(replaced(text, "RECORD 2", "RECORD 1")), testing::StartsWith("line 3:"));
}

TEST(Formats, AFileHasTheOldestVersionThatCanSayWhatItHolds) {
  EXPECT_EQ(write_record({.setup = {"mail"}}), "SIMCHECK_RECORD 1\nmodel mail\nend\n");
  EXPECT_EQ(write_record({.setup = {.model = "mail", .rules = 2}}),
            "SIMCHECK_RECORD 2\nmodel mail\nend\n");
  EXPECT_EQ(read_record(sample_record).setup.rules, 1U);
}

TEST(Formats, AnyBytesStayText) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text(random.below(6) + 1, ' ');
    for (char& byte : text) byte = static_cast<char>(random.between(1, 255));
    run::Record record;
    record.setup.model = text;
    record.setup.plan.add(text, Value::atom(text + '\0'));
    record.known = text;
    record.steps.push_back({Action(Word::intern(text), Word::intern(text))});
    const run::Record copy = read_record(write_record(record));
    ASSERT_EQ(copy.setup.model, text);
    ASSERT_EQ(copy.setup.plan, record.setup.plan);
    ASSERT_EQ(copy.known, text);
    ASSERT_EQ(copy.steps.at(0).action[0].text(), text);
  }
}

}  // namespace
}  // namespace simcheck::detail::codec
