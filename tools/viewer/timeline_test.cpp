#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <simcheck/tools/viewer/charts.hpp>
#include <simcheck/tools/viewer/markup.hpp>
#include <simcheck/tools/viewer/timeline.hpp>

namespace simcheck::detail::viewer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view hostile = "</script><b a=\"'&amp;]]>\x01\xff";

/// n10 writes to n2 twice; one letter arrives, and one is lost while n2 is down. n3 does nothing
/// that matters.
Timeline sample_timeline() {
  run::Record record{.setup = {std::string(hostile)},
                     .failure = model::Failure{"held", std::string(hostile)}};
  std::vector<run::StepTrace> step_traces(1);
  Trace trace;
  const auto step = [&](Word verb, Word actor) {
    record.steps.push_back({Action(verb, actor)});
    step_traces.push_back({trace.take_events()});
  };
  trace.send(1, "n10", "n2", std::string(hostile));
  trace.send(2, "n10", "n2", "second");
  trace.begin(1, "n10", "put");
  step("write", "n10");
  step("idle", "n3");
  trace.mark("n2", "crash");
  trace.begin(2, "n2", "down", SpanStyle::down);
  trace.lose(2, "down");
  step("crash", "n2");
  trace.mark("n2", "restart");
  trace.end(2);
  step("restart", "n2");
  trace.receive(1);
  trace.end(1, "done");
  trace.mark("n10", "culprit");
  step("deliver", "n2");
  return lay_out(record, step_traces);
}

TEST(Timeline, JoinsTheEndsOfMessagesSpansAndOutages) {
  const Timeline timeline = sample_timeline();
  EXPECT_THAT(timeline.lanes, ElementsAre("n2", "n3", "n10"));
  std::vector<std::string> figures;
  for (const Timeline::Figure& figure : timeline.figures) {
    if (figure.kind == Timeline::Figure::Kind::mark) continue;
    figures.push_back(fmt::format("{} {}@{} {}@{}",
                                  figure.blamed          ? "culprit"
                                  : figure.covers_lane() ? show(figure.style)
                                                         : show(figure.kind),
                                  timeline.lanes[figure.lane], figure.first,
                                  timeline.lanes[figure.other_lane], figure.last));
  }
  EXPECT_THAT(figures, ElementsAre("message n10@1 n2@5", "lost n10@1 n2@3", "culprit n10@1 n10@5",
                                   "down n2@3 n2@4"));
}

TEST(Timeline, AStepMattersIfTheLastFollowsFromItOrItIsNeeded) {
  const auto mattering = [](const std::vector<std::size_t>& needed) {
    Timeline timeline = sample_timeline();
    trace_causes(timeline, needed);
    std::string rows;
    for (const Timeline::Row& row : timeline.rows) rows += row.matters ? 'x' : '.';
    return rows;
  };
  EXPECT_EQ(mattering({}), "xx.xxx");
  EXPECT_EQ(mattering({2}), "xxxxxx");
}

TEST(Timeline, UsersTextStaysTextInEveryOutput) {
  const Timeline timeline = sample_timeline();
  EXPECT_THAT(html_page(timeline), Not(HasSubstr("<b a")));
  EXPECT_THAT(
      html_page(ChartPage{std::string(hostile), {}, {{"mean", {{std::string(hostile), 1, 0}}}}}),
      Not(HasSubstr("<b a")));

  pugi::xml_document picture;
  ASSERT_TRUE(picture.load_string(svg_picture(timeline).c_str()));
  EXPECT_EQ(picture.select_node("//text[@class='verdict']").node().child_value(),
            text::printable(hostile));

  const nlohmann::json events = nlohmann::json::parse(chrome_trace(timeline))["traceEvents"];
  EXPECT_EQ(
      std::ranges::count(events, "X", [](const nlohmann::json& event) { return event["ph"]; }), 5);
  EXPECT_EQ(events.back()["name"], "FAILED held");
}

TEST(Timeline, ALaterStepCanTellOfAnEarlierOneAndOpenWaitsAreListed) {
  run::Record record{.failure = model::Failure{"held", ""}};
  record.steps = {{Action("write", "a")}, {Action("crash", "b")}};
  std::vector<run::StepTrace> traces(3);
  Trace trace;
  trace.mark_at(1, "a", "torn", "log");
  trace.begin(1, "b", "waits for no time", SpanStyle::wait);
  trace.end(1);
  trace.begin(2, "b", "waits for m", SpanStyle::wait);
  traces[2].events = trace.take_events();
  const Timeline timeline = lay_out(record, traces);
  std::vector<std::string> facts;
  facts.reserve(timeline.facts.size());
  for (const auto& [kind, text, row, told_at] : timeline.facts) {
    facts.push_back(fmt::format("{} {} {} {}", kind, text, row, told_at));
  }
  EXPECT_THAT(facts, ElementsAre("torn a log 1 2", "b waits for m since 2 2"));
  EXPECT_EQ(std::ranges::count_if(timeline.figures, &Timeline::Figure::is_bar), 1);
}

TEST(Timeline, TextIsShortenedBetweenCharacters) {
  EXPECT_EQ(shortened("äöüß", 4), "äöüß");
  EXPECT_EQ(shortened("äöüß!", 4), "äöü…");
}

}  // namespace
}  // namespace simcheck::detail::viewer
