#include <nlohmann/json.hpp>

#include <cmath>
#include <iterator>

#include <simcheck/tools/viewer/assets.hpp>
#include <simcheck/tools/viewer/markup.hpp>
#include <simcheck/tools/viewer/shapes.hpp>

// The two outputs that are JSON at heart: the page's data, and Chrome's trace format.
namespace simcheck::detail::viewer {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// page/types.d.ts describes what these give.

Json row_data(const Timeline& timeline, std::size_t number, std::size_t lines) {
  const Timeline::Row& row = timeline.rows[number];
  const auto& looks = timeline.states.changes;
  Json changes;
  std::size_t since = 0;
  if (const auto found = looks.find(number); found != looks.end()) {
    changes = Json::array();
    for (const text::Change& change : found->second) {
      changes.push_back(Json::array({change.path, change.before, change.after}));
    }
    if (found != looks.begin()) since = std::prev(found)->first;
  }
  // A time is text, since JavaScript's numbers cannot hold them all.
  return {{"text", row.text},
          {"time", row.time ? fmt::format("t={}", *row.time) : ""},
          {"lanes", row.lanes},
          {"lines", lines},
          {"summary", summary_of(timeline, number)},
          {"notes", row.notes},
          {"changes", std::move(changes)},
          {"since", since},
          {"fault", row.fault},
          {"matters", row.matters},
          {"idle", row.idle}};
}

Json field_data(const StateField& field) {
  Json history = Json::array();
  for (const auto& [step, start, end, middle, changed] : field.history) {
    history.push_back(Json::array({step, start, end, or_null(middle), changed}));
  }
  return {{"owner", field.owner}, {"name", field.name}, {"history", std::move(history)}};
}

Json stroke_data(const Stroke& stroke) {
  const auto& [form, style, from, to, text] = stroke;
  return Json::array({fields::enumerator_names<Stroke::Form>()[static_cast<std::size_t>(form)],
                      style, from.row, to.row, from.lane, std::lround(from.x), std::lround(from.y),
                      to.lane, std::lround(to.x), std::lround(to.y), text});
}

std::string page_data(const Timeline& timeline) {
  const Drawing drawing = drawing_of(timeline);
  const std::optional<model::Failure>& failure = timeline.failure;
  const Json head = {
      {"title", timeline.title},
      {"failure",
       failure ? Json{{"property", failure->property}, {"message", failure->message}} : Json()},
      {"loop", or_null(timeline.loop)},
      {"steps", timeline.steps},
      {"plan", timeline.plan},
      {"known", or_null(timeline.known)}};

  // Item by item, since one tree of them all would take many times the memory of its text.
  std::string text = dump(head);
  text.pop_back();
  const auto add_list = [&text](std::string_view key, std::size_t count, const auto& item) {
    text += fmt::format(",\"{}\":[", key);
    for (std::size_t i = 0; i < count; ++i) text += (i > 0 ? "," : "") + dump(item(i));
    text += ']';
  };
  add_list("rows", timeline.rows.size(),
           [&](std::size_t i) { return row_data(timeline, i, drawing.lines[i]); });
  add_list("fields", timeline.states.fields.size(),
           [&](std::size_t i) { return field_data(timeline.states.fields[i]); });
  add_list("lanes", timeline.lanes.size(), [&](std::size_t i) {
    const auto [left, right, label] = drawing.lanes[i];
    return Json{{"name", timeline.lanes[i]}, {"left", left}, {"right", right}, {"label", label}};
  });
  add_list("facts", timeline.facts.size(), [&](std::size_t i) {
    const auto& [kind, words, row, told_at] = timeline.facts[i];
    return Json{{"kind", kind}, {"text", words}, {"row", row}, {"toldAt", told_at}};
  });
  add_list("strokes", drawing.strokes.size(),
           [&](std::size_t i) { return stroke_data(drawing.strokes[i]); });
  return text + '}';
}

/// Without a `<`, no text can end the script element that holds it.
std::string fit_for_script(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char byte : json) byte == '<' ? text += "\\u003c" : text += byte;
  return text;
}

/// Many steps share one virtual time, so the axis is the step's number, as milliseconds.
Json trace_event(std::string_view phase, std::string_view name, std::size_t lane, std::size_t row) {
  return {{"ph", phase}, {"name", name}, {"pid", 1}, {"tid", lane + 1}, {"ts", row * 1000}};
}

std::vector<Json> trace_events(const Timeline::Figure& figure, std::size_t id) {
  using enum Timeline::Figure::Kind;
  if (figure.kind == mark && (figure.symbol == "step" || figure.symbol == "fault")) return {};
  if (figure.kind == mark || figure.kind == lost || figure.kind == in_flight) {
    return {trace_event("i", figure.text, figure.lane, figure.last)};
  }
  const bool flows = figure.kind == message;
  std::vector<Json> ends = {
      trace_event(flows ? "s" : "b", figure.full_text(), figure.lane, figure.first),
      trace_event(flows ? "f" : "e", figure.full_text(), figure.other_lane, figure.last)};
  for (Json& end : ends) end.update({{"cat", flows ? "message" : "span"}, {"id", id}});
  if (flows) ends[1]["bp"] = "e";  // It ends in the step that is under way, not in the next.
  return ends;
}

}  // namespace

std::string html_page(const Timeline& timeline) {
  return fmt::format(fmt::runtime(assets::page_html),
                     fmt::arg("style", std::string(assets::figures_css) += assets::page_css),
                     fmt::arg("symbols", assets::symbols_svg),
                     fmt::arg("data", fit_for_script(page_data(timeline))),
                     fmt::arg("script", assets::scripts));
}

std::string chrome_trace(const Timeline& timeline) {
  const auto naming = [](std::string_view what, std::size_t lane, const std::string& name) {
    Json event = trace_event("M", what, lane, 0);
    event["args"]["name"] = name;
    return event;
  };
  std::string text = "{\"traceEvents\":[\n" + dump(naming("process_name", 0, timeline.title));
  const auto add = [&text](const Json& event) { text += ",\n" + dump(event); };
  for (std::size_t i = 0; i < timeline.lanes.size(); ++i)
    add(naming("thread_name", i, timeline.lanes[i]));
  for (std::size_t i = 1; i <= timeline.steps; ++i) {
    const Timeline::Row& row = timeline.rows[i];
    Json event = trace_event("X", row.text, row.lanes.front(), i);
    event["dur"] = 900;
    event["args"] = {{"step", i}, {"time", or_null(row.time)}, {"notes", row.notes}};
    add(event);
  }
  for (std::size_t i = 0; i < timeline.figures.size(); ++i) {
    for (const Json& event : trace_events(timeline.figures[i], i + 1)) add(event);
  }
  if (timeline.failure) {
    Json event = trace_event("i", "FAILED " + timeline.failure->property,
                             timeline.steps > 0 ? timeline.rows[timeline.steps].lanes.front() : 0,
                             timeline.steps);
    event.update({{"s", "g"}, {"args", {{"message", timeline.failure->message}}}});
    add(event);
  }
  return text + "\n]}\n";
}

}  // namespace simcheck::detail::viewer
