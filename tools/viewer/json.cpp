#include <nlohmann/json.hpp>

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

Json row_data(const Timeline& timeline, std::size_t number, const Columns& columns) {
  const Timeline::Row& row = timeline.rows[number];
  Json changes;
  if (const auto found = timeline.states.changes.find(number);
      found != timeline.states.changes.end()) {
    changes = Json::array();
    for (const fields::Change& change : found->second) {
      changes.push_back(Json::array({change.path, change.before, change.after}));
    }
  }
  // A time is text, since JavaScript's numbers cannot hold them all.
  return {{"text", row.text},   {"time", row.time ? fmt::format("t={}", *row.time) : ""},
          {"lane", row.lane},   {"summary", summary_of(timeline, number, columns.note_characters)},
          {"notes", row.notes}, {"changes", std::move(changes)},
          {"fault", row.fault}, {"matters", row.matters}};
}

Json field_data(const StateField& field) {
  Json history = Json::array();
  for (const auto& [row, text] : field.history)
    history.push_back(Json::array({row, or_null(text)}));
  return {{"owner", field.owner}, {"name", field.name}, {"history", std::move(history)}};
}

std::string page_data(const Timeline& timeline) {
  const Columns columns(timeline);
  const std::optional<model::Failure>& failure = timeline.failure;
  const Json head = {
      {"title", timeline.title},
      {"failure",
       failure ? Json{{"property", failure->property}, {"message", failure->message}} : Json()},
      {"loop", or_null(timeline.loop)},
      {"lanes", timeline.lanes},
      {"columns",
       {{"number", columns.number},
        {"time", columns.time},
        {"text", columns.text},
        {"notes", columns.notes},
        {"width", columns.width},
        {"lanes", columns.lanes},
        {"laneWidth", columns.lane_width},
        {"textCharacters", columns.text_characters},
        {"rowHeight", row_height}}}};

  // Item by item, since one tree of them all would take many times the memory of its text.
  std::string text = dump(head);
  text.pop_back();
  const auto add_list = [&text](std::string_view key, std::size_t count, const auto& item) {
    text += fmt::format(",\"{}\":[", key);
    for (std::size_t i = 0; i < count; ++i) text += (i > 0 ? "," : "") + dump(item(i));
    text += ']';
  };
  add_list("rows", timeline.rows.size(),
           [&](std::size_t i) { return row_data(timeline, i, columns); });
  add_list("fields", timeline.states.fields.size(),
           [&](std::size_t i) { return field_data(timeline.states.fields[i]); });
  const std::vector<Stroke> strokes = strokes_of(timeline, columns);
  add_list("strokes", strokes.size(), [&](std::size_t i) {
    const Stroke& stroke = strokes[i];
    return Json::array(
        {fields::enumerator_names<Stroke::Form>()[static_cast<std::size_t>(stroke.form)],
         stroke.style, stroke.first, stroke.last, std::lround(stroke.x1), std::lround(stroke.x2),
         std::lround(stroke.drop), stroke.text});
  });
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
      trace_event(flows ? "s" : "b", figure.text, figure.lane, figure.first),
      trace_event(flows ? "f" : "e", figure.text, figure.other_lane, figure.last)};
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
  for (std::size_t i = 1; i < timeline.rows.size(); ++i) {
    const Timeline::Row& row = timeline.rows[i];
    Json event = trace_event("X", row.text, row.lane, i);
    event["dur"] = 900;
    event["args"] = {{"step", i}, {"time", or_null(row.time)}, {"notes", row.notes}};
    add(event);
  }
  for (std::size_t i = 0; i < timeline.figures.size(); ++i) {
    for (const Json& event : trace_events(timeline.figures[i], i + 1)) add(event);
  }
  if (timeline.failure) {
    Json event = trace_event("i", "FAILED " + timeline.failure->property, timeline.rows.back().lane,
                             timeline.rows.size() - 1);
    event.update({{"s", "g"}, {"args", {{"message", timeline.failure->message}}}});
    add(event);
  }
  return text + "\n]}\n";
}

}  // namespace simcheck::detail::viewer
