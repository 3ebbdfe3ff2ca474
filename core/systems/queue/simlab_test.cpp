#include <gmock/gmock.h>

#include <cctype>
#include <functional>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/queue/simlab.hpp>

namespace simcheck::detail::simlab {
namespace {

using testing::HasSubstr;

/// What the `simlab` program printed.
std::string case_file(const std::string& name) {
  return codec::read_file(SIMCHECK_SOURCE_DIR "/core/systems/queue/cases/" + name, max_file_bytes);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(std::string(from)));
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string refusal_of(const std::function<void()>& command) {
  try {
    command();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

struct Damage {
  std::string_view from;
  std::string_view to;
  std::string message;
};

void expect_refusals(std::string (*command)(std::string_view), const std::string& name,
                     std::initializer_list<Damage> damages) {
  for (const Damage& damage : damages) {
    const std::string text = replaced(case_file(name), damage.from, damage.to);
    EXPECT_THAT(refusal_of([&] { command(text); }), testing::StartsWith(damage.message)) << text;
  }
}

TEST(Simlab, PrintsWhatSimlabPrints) {
  const std::pair<std::string, unsigned> cases[] = {{"basic", 4},      {"empty", 0},
                                                    {"extremes", 3},   {"rejected-draw", 1},
                                                    {"seed-alias", 0}, {"ties", 5}};
  for (const auto& [name, steps] : cases) {
    const std::string plan = case_file(name + ".plan");
    const std::string result = case_file(name + ".result");
    const std::string after = name + ".after" + std::to_string(steps);
    EXPECT_EQ(run(plan), result);
    EXPECT_EQ(record(plan).result, result);
    EXPECT_EQ(record(plan).record, case_file(name + ".record"));
    EXPECT_EQ(replay(case_file(name + ".record")), result);
    EXPECT_EQ(checkpoint(plan, steps), case_file(after + ".snapshot"));
    EXPECT_EQ(resume(case_file(after + ".snapshot")), case_file(after + ".result"));
  }
}

TEST(Simlab, ReadsFilesAsPeopleSaveThem) {
  const auto variants_of = [](const std::string& text) {
    std::string shouted = text;
    for (char& letter : shouted) letter = static_cast<char>(std::toupper(letter));
    return std::vector{"\xef\xbb\xbf" + text,
                       replaced(text, "\n", "\r\n"),
                       replaced(text, "\n", " # a comment\n\n"),
                       replaced(text, "\n", " "),
                       replaced(text, " ", "\n"),
                       replaced(text, " ", "\t\v\f"),
                       shouted};
  };
  for (const std::string& plan : variants_of(case_file("basic.plan"))) {
    EXPECT_EQ(record(plan).record, case_file("basic.record"));
  }
  for (const std::string& snapshot : variants_of(case_file("basic.after4.snapshot"))) {
    EXPECT_EQ(resume(snapshot), case_file("basic.after4.result"));
  }
  const std::string checked_out = replaced(case_file("basic.record"), "\n", "\r\n");
  EXPECT_EQ(replay("\xef\xbb\xbf# why it is kept\r\n" + checked_out), case_file("basic.result"));
}

TEST(Simlab, RefusesDamagedPlans) {
  expect_refusals(
      run, "basic.plan",
      {{"PLAN 1", "PLAN 2", "line 1: expected format version 1, found 2"},
       {"PLAN", "SNAPSHOT", "line 1: expected SIMLAB_PLAN, found \"SIMLAB_SNAPSHOT\""},
       {"config 1", "config 4294967296", "line 2: expected a seed from 0 to 4294967295"},
       {"1 2 5", "1 0 5", "line 2: expected service bounds"},
       {"1 2 5", "1 6 5", "line 2: expected service bounds"},
       {"1 2 5", "1 2 1000001", "line 2: expected service bounds"},
       {"jobs 4", "jobs 18446744073709551615", "line 3: expected a count from 0 to 10000000"},
       {"jobs 4", "jobs 10000000", "line 8: expected job 5 of 10000000, found \"end\""},
       {"jobs 4", "jobs 3", "line 7: expected end after 3 jobs, found \"job\""},
       {"job 2", "job +2", "line 6: expected a tick"},
       {"job 2", "job -0", "line 6: expected a tick"},
       {"job 2", "job 2.0", "line 6: expected a tick"},
       {"job 2", "job 1000000000001", "line 6: expected a tick"},
       {"job 2", "job 999999999999", "expected every job to finish by tick 1000000000000"},
       {"2 30", "2 0", "line 6: expected a job id of at least 1"},
       {"2 30", "2 10", "line 6: expected a new job id, found 10 again"},
       {"2 30", "2 18446744073709551616", "line 6: expected a job id"},
       {"2 30", "2", "line 7: expected a job id"},
       {"end\n", "end\nmore", "line 9: expected nothing after end"}});
}

TEST(Simlab, RefusesInconsistentSnapshots) {
  expect_refusals(
      resume, "basic.after4.snapshot",
      {{"1 2 5", "1 5 2", "line 2: expected service bounds"},
       {"clock 4", "clock 5", "line 13: expected a tick from 5"},
       {"clock 4", "clock 7", "line 11: expected a finish later than the clock"},
       {"182605794", "0", "line 4: expected an rng from 1"},
       {"182605794", "2147483647", "line 4: expected an rng from 1"},
       {"next_sequence 6", "next_sequence 7", "line 5: expected next_sequence 6"},
       {"processed 4", "processed 5", "line 6: expected processed 4"},
       {"arrived 3", "arrived 4", "line 7: expected arrived 3"},
       {"10 20 30", "20 10 30", "line 8: expected an id above 20, found 10"},
       {"4 10 20", "4 0 20", "line 8: expected an id above 0"},
       {"waiting 1 30", "waiting 0", "line 8: expected job 30 to be pending"},
       {"waiting 1 30", "waiting 1 31", "line 9: expected a registered id, found 31"},
       {"completed 1 10", "completed 1 30", "line 10: expected each job in one place"},
       {"active 1 20", "active 1 10", "line 11: expected each job in one place"},
       {"active 1", "active 2", "line 11: expected 0 or 1"},
       {"1 10\nactive 1 20 7", "2 10 20\nactive 0", "line 11: expected an active job"},
       {"active 1 20 7", "active 1 20 8", "line 14: expected no completion but"},
       {"2\nevent 4 arrival 3 40\nevent 7 completion 5 20", "1\nevent 4 arrival 3 40",
        "line 11: expected a completion event for job 20"},
       {"events 2", "events 3 event 7 completion 4 20", "line 14: expected no completion but"},
       {"3 40", "3 30", "line 13: expected each job in one place"},
       {"4 arrival", "7 arrival", "line 14: expected events in order"},
       {"4 arrival", "4 start", "line 13: expected arrival or completion"},
       {"arrival 3", "arrival 5", "line 14: expected distinct sequences"},
       {"arrival 3", "arrival 6", "line 13: expected a sequence below 6"}});
  expect_refusals(resume, "empty.after0.snapshot",
                  {{"clock 0", "clock 1", "line 3: expected clock 0"},
                   {"rng 1", "rng 2", "line 4: expected rng 1"}});
}

TEST(Simlab, ShowsTheFirstLineOfARecordThatDiffers) {
  const std::string differs = "the replay differs from the recorded result: ";
  expect_refusals(
      replay, "basic.record",
      {{"duration 3", "duration 33",
        "line 18: " + differs +
            R"(expected "4 start 20 duration 3", found "4 start 20 duration 33")"},
       {"job 4 40", "job 5 40", "line 19: " + differs},
       {"arrive 30\n", "arrive 30\r\n", "line 16: " + differs},
       {"end_result\n", "end_result\n\n", "line 40: " + differs + "expected the end of the file"},
       {"end_result\n", "end_result", "line 39: " + differs},
       {"bytes 403", "bytes 402", "line 10: expected result-bytes 403"},
       {"bytes 403", "bytes 18446744073709551615", "line 10: expected result-bytes 403"},
       {"403\n", "403 ", "line 10: expected the end of the line"}});
}

TEST(Simlab, RefusesAFileCutAnywhere) {
  for (const auto& [command, name] : {std::pair{&run, "basic.plan"},
                                      {&resume, "basic.after4.snapshot"},
                                      {&replay, "basic.record"}}) {
    const std::string text = case_file(name);
    for (std::size_t length = 0; length + 1 < text.size(); ++length) {
      const auto read_the_start = std::bind_front(command, text.substr(0, length));
      EXPECT_THAT(refusal_of(read_the_start), testing::MatchesRegex("line [0-9]+: .*expected.*"));
    }
  }
}

TEST(Simlab, CheckpointsUpToTheLastEventAndNoFurther) {
  const std::string plan = case_file("basic.plan");
  EXPECT_THAT(case_file("basic.result"), HasSubstr(checkpoint(plan, 8)));
  EXPECT_THAT(refusal_of([&] { checkpoint(plan, 9); }), HasSubstr("at most 8 steps"));
}

}  // namespace
}  // namespace simcheck::detail::simlab
