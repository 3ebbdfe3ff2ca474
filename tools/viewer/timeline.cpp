#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include <simcheck/core/kernel/run/event_formatter.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/tools/viewer/markup.hpp>
#include <simcheck/tools/viewer/timeline.hpp>

namespace simcheck::detail::viewer {
namespace {

using Figure = Timeline::Figure;
using FigureKind = Figure::Kind;

/// More would hide the diagram. The latest are kept, being nearest to the failure.
constexpr std::size_t most_facts = 200;

bool explains_failure(Word kind) {
  constexpr std::array<Word, 6> kinds = {"kept", "torn", "lost", "race", "stuck", "culprit"};
  return std::ranges::count(kinds, kind) > 0;
}

/// page/symbols.svg has a symbol for some kinds of mark.
std::string symbol_for(Word kind) {
  constexpr std::array<Word, 8> known = {"timer",  "crash",     "restart", "pause",
                                         "resume", "partition", "heal",    "preempted"};
  return std::ranges::count(known, kind) > 0 || explains_failure(kind) ? kind.text() : "other";
}

/// The order of a row's notes: what explains the failure, what the user's code said, marks without
/// a symbol, what arrived, and what was sent.
std::size_t rank_of(const model::TraceEvent& event) {
  using enum model::TraceEvent::Kind;
  if (event.kind == mark)
    return explains_failure(event.detail) ? 0 : symbol_for(event.detail) == "other" ? 2 : 1;
  return event.kind == send ? 4 : event.kind == receive ? 3 : 1;
}

std::string plan_text(const Value& plan) {
  constexpr std::size_t longest = 20'000;
  const std::string text = text::to_text(plan);
  return shortened(text.starts_with('{') ? text.substr(1, text.size() - 2) : text, longest);
}

/// The ids of the waits that begin and end within one step. Drawn, they would seem to be whatever
/// follows them.
std::set<std::uint64_t> waits_of_no_length(const std::vector<model::TraceEvent>& events) {
  using enum model::TraceEvent::Kind;
  std::set<std::uint64_t> begun;
  std::set<std::uint64_t> over;
  for (const model::TraceEvent& event : events) {
    if (event.kind == begin && event.style == SpanStyle::wait) {
      begun.insert(event.id);
      over.erase(event.id);
    }
    if (event.kind == end && begun.contains(event.id)) over.insert(event.id);
  }
  return over;
}

class TimelineBuilder {
 public:
  TimelineBuilder(const run::Record& record, const std::vector<run::StepTrace>& traces)
      : model_(record.setup.model) {
    timeline_.title = model_ + (record.setup.bug.empty() ? "" : " --bug " + record.setup.bug);
    timeline_.plan = plan_text(record.setup.plan);
    timeline_.known = record.known;
    timeline_.failure = record.failure;
    timeline_.steps = record.steps.size();
    if (record.loop) timeline_.loop = *record.loop + 1;
    const run::RecordedStep start{Action("start")};
    const run::StepTrace untraced;
    for (; row_ <= timeline_.steps; ++row_) {
      add_row(row_ == 0 ? start : record.steps[row_ - 1],
              (row_ < traces.size() ? traces[row_] : untraced).events);
    }
  }

  Timeline finish() {
    for (const Figure& figure : timeline_.figures) {
      const bool waits = figure.style == SpanStyle::wait;
      if (!timeline_.failure || !figure.open || (!waits && figure.style != SpanStyle::hold))
        continue;
      timeline_.facts.push_back({name_of(figure.lane), figure.text + " since", figure.first});
    }
    std::vector<Timeline::Fact>& facts = timeline_.facts;
    if (facts.size() > most_facts) facts.erase(facts.begin(), facts.end() - most_facts);
    if (lanes_.empty()) lane_of({});
    sort_lanes();
    return std::move(timeline_);
  }

 private:
  struct Lane {
    Word actor;
    std::optional<std::size_t> last_row = {};
    std::set<std::size_t> free_slots = {};
    std::size_t slots = 0;
    std::optional<std::size_t> last_bar = {};  // Its figure.
  };

  void add_row(const run::RecordedStep& step, const std::vector<model::TraceEvent>& events) {
    timeline_.rows.push_back({.text = run::headline(step), .time = step.time});
    Timeline::Row& row = timeline_.rows.back();
    row.fault =
        step.action.fault || std::ranges::count(step.choices, true, &run::Choice::fault) > 0;
    const Word previous_actor = std::exchange(actor_, step.action.actor);
    if (row_ > 0) {
      visit(actor_);
      row.causes.push_back(step.cause.value_or(0));
      row.causes.push_back(last_global_row_);
      if (actor_.empty()) last_global_row_ = row_;
    }
    add_events(step.action, events);
    const bool is_told =
        std::ranges::count(events, Word("preempted"), &model::TraceEvent::detail) > 0;
    if (step.preempts && !is_told && row_ > 1) {
      row.notes.insert(row.notes.begin(), "preempts " + name_of(lane_of(previous_actor)));
      add_symbol(row_, lane_of(previous_actor), "preempted", "preempted");
    }
    row.idle = row.idle && row.notes.empty() && !row.fault;
    if (row_ > 0 && !symbols_.contains({row_, row.lanes.front()})) {
      add_symbol(row_, row.lanes.front(), row.fault ? "fault" : "step", row.text);
    }
  }

  void add_events(const Action& action, const std::vector<model::TraceEvent>& events) {
    using enum model::TraceEvent::Kind;
    const std::set<std::uint64_t> unseen = waits_of_no_length(events);
    std::array<std::vector<std::string>, 5> notes;
    for (const model::TraceEvent& event : events) {
      const bool is_open = spans_.contains(event.id);
      if ((event.kind == begin || (event.kind == end && !is_open)) && unseen.contains(event.id))
        continue;
      if (event.kind == mark) add_mark(event);
      if (event.kind == send) begin_message(event);
      if (event.kind == receive || event.kind == lose) end_message(event);
      if (event.kind == begin) begin_span(event);
      if (event.kind == end) end_span(event);
      if (event.kind == idle) timeline_.rows.back().idle = true;
      if (event.kind == output && !event.actor.empty()) visit(event.actor);
      std::string note = formatter_.format(event, action);
      if (!note.empty()) notes.at(rank_of(event)).push_back(std::move(note));
    }
    for (auto& group : notes)
      std::ranges::move(group, std::back_inserter(timeline_.rows.back().notes));
  }

  void add_mark(const model::TraceEvent& event) {
    const Word actor = event.actor.empty() ? actor_ : event.actor;
    const std::size_t about = std::min<std::size_t>(event.about.value_or(row_), row_);
    const std::size_t lane = about == row_ ? visit(actor) : lane_of(actor);
    const Word kind = event.detail;
    add_symbol(about, lane, symbol_for(kind),
               kind.text() + (event.text.empty() ? "" : " ") + event.text);
    if (about < row_) {
      std::vector<std::size_t>& touched = timeline_.rows[about].lanes;
      if (std::ranges::count(touched, lane) == 0) touched.push_back(lane);
      timeline_.rows[about].idle = false;
      timeline_.rows.back().causes.push_back(about);
    }
    if (explains_failure(kind)) {
      timeline_.facts.push_back(
          {kind.text(),
           fmt::format("{}{}{}", actor.text(), actor.empty() || event.text.empty() ? "" : " ",
                       event.text),
           about, row_});
    }
    if (const auto bar = lanes_[lane].last_bar; bar && kind == "culprit")
      timeline_.figures[*bar].blamed = true;
  }

  /// Like marks in one place share a symbol, since a step may have hundreds.
  void add_symbol(std::size_t row, std::size_t lane, std::string symbol, std::string text) {
    constexpr std::size_t longest_text = 400;
    std::vector<std::size_t>& here = symbols_[{row, lane}];
    for (const std::size_t index : here) {
      Figure& other = timeline_.figures[index];
      if (other.symbol != symbol) continue;
      if (other.text.size() < longest_text) other.text += "; " + text;
      return;
    }
    here.push_back(add(
        {FigureKind::mark, lane, row, row, std::move(text), std::move(symbol), lane, here.size()}));
  }

  void begin_message(const model::TraceEvent& event) {
    const std::size_t from = visit(event.actor.empty() ? actor_ : event.actor);
    messages_[event.id] =
        add({FigureKind::in_flight, from, row_, row_, event.text, {}, lane_of(event.detail)});
  }

  void end_message(const model::TraceEvent& event) {
    const auto sent = messages_.extract(event.id);
    if (!sent) return;
    Figure& figure = timeline_.figures[sent.mapped()];
    const bool lost = event.kind == model::TraceEvent::Kind::lose;
    figure.kind = lost ? FigureKind::lost : FigureKind::message;
    figure.last = row_;
    if (lost) figure.text += fmt::format(" (lost: {})", event.text);
    timeline_.rows.back().causes.push_back(figure.first);
    if (!lost) visit(lanes_[figure.other_lane].actor);
  }

  void begin_span(const model::TraceEvent& event) {
    const std::size_t index = visit(event.actor.empty() ? actor_ : event.actor);
    Lane& lane = lanes_[index];
    Figure figure{FigureKind::span, index, row_, timeline_.steps, event.text, {}, index};
    figure.style = event.style;
    figure.open = true;
    if (figure.is_bar()) {
      if (lane.free_slots.empty()) lane.free_slots.insert(lane.slots++);
      figure.slot = lane.free_slots.extract(lane.free_slots.begin()).value();
      lane.last_bar = timeline_.figures.size();
    }
    spans_[event.id] = add(std::move(figure));
  }

  void end_span(const model::TraceEvent& event) {
    const auto begun = spans_.extract(event.id);
    if (!begun) return;
    Figure& figure = timeline_.figures[begun.mapped()];
    figure.last = row_;
    figure.ending = event.text;
    figure.open = false;
    if (figure.is_bar()) lanes_[figure.lane].free_slots.insert(figure.slot);
    visit(lanes_[figure.lane].actor);
  }

  std::size_t add(Figure figure) {
    timeline_.figures.push_back(std::move(figure));
    return timeline_.figures.size() - 1;
  }

  [[nodiscard]] std::string name_of(std::size_t lane) const {
    return lanes_[lane].actor.empty() ? model_ : lanes_[lane].actor.text();
  }

  std::size_t lane_of(Word actor) {
    const auto [entry, is_new] = lane_numbers_.try_emplace(actor.key(), lanes_.size());
    if (is_new) lanes_.push_back({actor});
    return entry->second;
  }

  /// The lane of an actor that this row touches, and so follows from the last row that did.
  std::size_t visit(Word actor) {
    const std::size_t index = lane_of(actor);
    Lane& lane = lanes_[index];
    if (lane.last_row != row_) {
      timeline_.rows.back().causes.push_back(std::exchange(lane.last_row, row_).value_or(0));
      timeline_.rows.back().lanes.push_back(index);
    }
    return index;
  }

  /// Like names stand together and in order, as n1 n2 n10; kinds, in the order that they appeared.
  void sort_lanes() {
    std::map<std::string_view, std::size_t> stems;
    for (const Lane& lane : lanes_) stems.try_emplace(lane.actor.stem(), stems.size());
    std::vector<std::size_t> order(lanes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) {
      const Word actor = lanes_[index].actor;
      return std::tuple(!actor.empty(), stems[actor.stem()], actor.suffix());
    });
    std::vector<std::size_t> places(order.size());
    for (const std::size_t index : order) {
      places[index] = timeline_.lanes.size();
      timeline_.lanes.push_back(name_of(index));
    }
    for (Timeline::Row& row : timeline_.rows) {
      for (std::size_t& lane : row.lanes) lane = places[lane];
    }
    for (Figure& figure : timeline_.figures) {
      figure.lane = places[figure.lane];
      figure.other_lane = places[figure.other_lane];
    }
  }

  std::string model_;
  Timeline timeline_;
  run::EventFormatter formatter_;
  std::size_t row_ = 0;

  std::size_t last_global_row_ = 0;  // A step of no actor, such as a heal, may affect any.
  Word actor_;
  std::vector<Lane> lanes_;
  std::unordered_map<std::uint64_t, std::size_t> lane_numbers_;
  std::unordered_map<std::uint64_t, std::size_t> messages_;  // By id, their figures.
  std::unordered_map<std::uint64_t, std::size_t> spans_;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>>
      symbols_;  // By row and lane.
};

}  // namespace

Timeline lay_out(const run::Record& record, const std::vector<run::StepTrace>& step_traces) {
  return TimelineBuilder(record, step_traces).finish();
}

void trace_causes(Timeline& timeline, const std::vector<std::size_t>& needed) {
  std::vector<Timeline::Row>& rows = timeline.rows;
  for (std::size_t row = 1; row + 1 < rows.size(); ++row) {
    rows[row].matters = timeline.loop && row >= *timeline.loop;
  }
  for (const std::size_t row : needed) rows[row].matters = true;
  for (std::size_t row = rows.size(); row-- > 0;) {
    if (!rows[row].matters) continue;
    for (const std::size_t cause : rows[row].causes) {
      if (cause < row) rows[cause].matters = true;
    }
  }
}

void explain_unmet_goal(Timeline& timeline) {
  if (!timeline.failure) return;
  const auto goal = timeline.states.unmet_goals.find(timeline.failure->property);
  if (goal == timeline.states.unmet_goals.end()) return;

  std::vector<Timeline::Fact> facts = {
      {"goal", goal->first + " has been wanted and unmet since", goal->second}};
  if (timeline.loop) {
    facts.push_back({"loop", "the same steps can repeat for ever, from", *timeline.loop});
  }
  // The last change of each actor's state shows who is stuck, whatever the model says of it.
  std::map<std::string, std::size_t> last_changes;
  for (const StateField& field : timeline.states.fields) {
    std::size_t& last = last_changes[field.owner];
    last = std::max(last, field.history.back().step);
  }
  for (const auto& [owner, step] : last_changes) {
    if (step >= timeline.loop.value_or(timeline.steps) || facts.size() > most_facts) continue;
    if (!owner.empty() && std::ranges::count(timeline.lanes, owner) == 0) continue;
    facts.push_back(
        {"still",
         fmt::format("{} has not changed since", owner.empty() ? "the shared state" : owner),
         step});
  }
  timeline.facts.insert(timeline.facts.begin(), facts.begin(), facts.begin() + 1);
  timeline.facts.insert(timeline.facts.end(), facts.begin() + 1, facts.end());

  Timeline::Row end{.text = timeline.loop ? fmt::format("back to step {}", *timeline.loop)
                                          : "the run ends"};
  end.notes.push_back(goal->first + " never comes true");
  timeline.rows.push_back(std::move(end));
}

}  // namespace simcheck::detail::viewer
