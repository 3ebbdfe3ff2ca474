#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include <simcheck/core/kernel/run/event_formatter.hpp>
#include <simcheck/tools/viewer/timeline.hpp>

namespace simcheck::detail::viewer {
namespace {

using Figure = Timeline::Figure;
using FigureKind = Figure::Kind;

/// The kinds of mark that have a symbol of their own.
std::string symbol_for(Word kind) {
  constexpr std::array<Word, 8> known = {"timer",  "crash",     "restart", "pause",
                                         "resume", "partition", "heal",    "culprit"};
  return std::ranges::find(known, kind) != known.end() ? kind.text() : "other";
}

/// What the user's code said comes first, then what arrived, then what was sent.
int rank_of(const model::TraceEvent& event) {
  return event.kind == model::TraceEvent::Kind::send      ? 2
         : event.kind == model::TraceEvent::Kind::receive ? 1
                                                          : 0;
}

class Layout {
 public:
  Layout(const run::Record& record, const std::vector<run::StepTrace>& step_traces)
      : model_(record.setup.model) {
    timeline_.title = model_ + (record.setup.bug.empty() ? "" : " --bug " + record.setup.bug);
    timeline_.failure = record.failure;
    if (record.loop) timeline_.loop = *record.loop + 1;
    last_row_ = record.steps.size();
    for (; row_ <= last_row_; ++row_) {
      const run::RecordedStep start{Action("start")};
      add_row(row_ == 0 ? start : record.steps[row_ - 1], row_ < step_traces.size()
                                                              ? step_traces[row_].events
                                                              : std::vector<model::TraceEvent>());
    }
  }

  Timeline finish() {
    // A crash that the actor simply goes on from, without a restart, was no time down.
    std::erase_if(timeline_.figures, [this](const Figure& figure) {
      const Lane& lane = lanes_[figure.lane];
      return figure.kind == FigureKind::down && lane.down && figure.last == last_row_ &&
             lane.last_work > figure.first;
    });
    if (lanes_.empty()) lane_of({});
    sort_lanes();
    return std::move(timeline_);
  }

 private:
  struct Lane {
    Word actor;
    std::size_t last_row = 0;
    std::size_t last_work = 0;  // The last row at which it sent a message or began a span.
    std::size_t marks_in_row = 0;
    std::set<std::size_t> free_slots = {};
    std::size_t slots = 0;

    // Figures.
    std::optional<std::size_t> last_span = {};
    std::optional<std::size_t> down = {};
    std::optional<std::size_t> paused = {};
    std::optional<std::size_t> cut_off = {};
  };

  void add_row(const run::RecordedStep& step, const std::vector<model::TraceEvent>& events) {
    timeline_.rows.push_back({.text = run::headline(step), .time = step.time});
    Timeline::Row& row = timeline_.rows.back();
    row.fault =
        step.action.fault || std::ranges::count(step.choices, true, &run::Choice::fault) > 0;
    actor_ = step.action.actor;
    if (row_ > 0) {
      row.lane = visit(actor_);
      row.causes.push_back(step.cause.value_or(0));
      row.causes.push_back(last_global_row_);
      if (actor_.empty()) last_global_row_ = row_;
    }
    if (step.preempts) row.notes.emplace_back("(preempts)");

    std::array<std::vector<std::string>, 3> notes;
    for (const model::TraceEvent& event : events) {
      add_event(event);
      std::string note = formatter_.format(event, step.action);
      if (!note.empty()) notes.at(rank_of(event)).push_back(std::move(note));
    }
    for (auto& group : notes) std::ranges::move(group, std::back_inserter(row.notes));
    if (row_ > 0 && lanes_[row.lane].marks_in_row == 0) {
      add_symbol(row.lane, row.fault ? "fault" : "step", row.text);
    }
  }

  void add_event(const model::TraceEvent& event) {
    using enum model::TraceEvent::Kind;
    if (event.kind == mark) add_mark(event);
    if (event.kind == send) begin_message(event);
    if (event.kind == receive || event.kind == lose) end_message(event);
    if (event.kind == begin) begin_span(event);
    if (event.kind == end) end_span(event);
  }

  void add_mark(const model::TraceEvent& event) {
    const std::size_t index = visit(event.actor.empty() ? actor_ : event.actor);
    const Word kind = event.detail;
    add_symbol(index, symbol_for(kind), kind.text() + (event.text.empty() ? "" : " ") + event.text);

    Lane& lane = lanes_[index];
    if (kind == "crash") open(lane.down, {FigureKind::down, index, row_, last_row_, "down"});
    if (kind == "pause") open(lane.paused, {FigureKind::paused, index, row_, last_row_, "paused"});
    if (kind == "partition") {
      open(lane.cut_off, {FigureKind::cut_off, index, row_, last_row_, "cut off " + event.text});
    }
    if (kind == "restart") close(lane.down);
    if (kind == "resume" || kind == "crash") close(lane.paused);
    if (kind == "heal") {
      for (Lane& any : lanes_) close(any.cut_off);
    }
    if (kind == "culprit" && lane.last_span) {
      timeline_.figures[*lane.last_span].kind = FigureKind::culprit;
    }
  }

  void add_symbol(std::size_t lane, std::string symbol, std::string text) {
    add({FigureKind::mark, lane, row_, row_, std::move(text), std::move(symbol), lane,
         lanes_[lane].marks_in_row++});
  }

  void begin_message(const model::TraceEvent& event) {
    const std::size_t from = visit(event.actor.empty() ? actor_ : event.actor);
    lanes_[from].last_work = row_;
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
    if (lane.free_slots.empty()) lane.free_slots.insert(lane.slots++);
    const std::size_t slot = lane.free_slots.extract(lane.free_slots.begin()).value();
    lane.last_work = row_;
    lane.last_span = spans_[event.id] =
        add({FigureKind::span, index, row_, last_row_, event.text, {}, index, slot});
  }

  void end_span(const model::TraceEvent& event) {
    const auto begun = spans_.extract(event.id);
    if (!begun) return;
    Figure& figure = timeline_.figures[begun.mapped()];
    figure.last = row_;
    if (!event.text.empty()) figure.text += ": " + event.text;
    lanes_[figure.lane].free_slots.insert(figure.slot);
    visit(lanes_[figure.lane].actor);
  }

  std::size_t add(Figure figure) {
    timeline_.figures.push_back(std::move(figure));
    return timeline_.figures.size() - 1;
  }

  void open(std::optional<std::size_t>& state, Figure figure) {
    figure.other_lane = figure.lane;
    if (!state) state = add(std::move(figure));
  }

  void close(std::optional<std::size_t>& state) {
    if (state) timeline_.figures[*std::exchange(state, std::nullopt)].last = row_;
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
      timeline_.rows.back().causes.push_back(std::exchange(lane.last_row, row_));
      lane.marks_in_row = 0;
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
      timeline_.lanes.push_back(lanes_[index].actor.empty() ? model_ : lanes_[index].actor.text());
    }
    for (Timeline::Row& row : timeline_.rows) row.lane = places[row.lane];
    for (Figure& figure : timeline_.figures) {
      figure.lane = places[figure.lane];
      figure.other_lane = places[figure.other_lane];
    }
  }

  std::string model_;
  Timeline timeline_;
  run::EventFormatter formatter_;
  std::size_t row_ = 0;
  std::size_t last_row_ = 0;
  std::size_t last_global_row_ = 0;  // A step of no actor, such as a heal, may affect any.
  Word actor_;
  std::vector<Lane> lanes_;
  std::unordered_map<std::uint64_t, std::size_t> lane_numbers_;
  std::unordered_map<std::uint64_t, std::size_t> messages_;  // By id, their figures.
  std::unordered_map<std::uint64_t, std::size_t> spans_;
};

}  // namespace

Timeline lay_out(const run::Record& record, const std::vector<run::StepTrace>& step_traces) {
  return Layout(record, step_traces).finish();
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

}  // namespace simcheck::detail::viewer
