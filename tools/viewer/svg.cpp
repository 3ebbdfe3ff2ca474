#include <algorithm>
#include <ranges>
#include <sstream>
#include <utility>
#include <vector>

#include <simcheck/tools/viewer/assets.hpp>
#include <simcheck/tools/viewer/markup.hpp>
#include <simcheck/tools/viewer/shapes.hpp>

namespace simcheck::detail::viewer {
namespace {

/// At most four lines. It breaks at a space if there is one in the second half of a line.
std::vector<std::string> wrapped(std::string_view text, std::size_t characters) {
  constexpr std::size_t most_lines = 4;
  std::vector<std::string> lines;
  while (text.size() > characters && lines.size() + 1 < most_lines) {
    std::size_t end = text.rfind(' ', characters);
    if (end == std::string_view::npos || end <= characters / 2) end = characters;
    while (end > 1 && (text[end] & 0xc0) == 0x80) --end;  // Within a UTF-8 character.
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(text[end] == ' ' ? end + 1 : end);
  }
  if (!text.empty()) lines.push_back(shortened(text, characters));
  return lines;
}

double width_of(std::size_t characters) {
  return character_width * static_cast<double>(characters);
}

class Picture {
 public:
  explicit Picture(const Timeline& timeline)
      : timeline_(&timeline), drawing_(drawing_of(timeline)) {
    constexpr std::size_t most_rows = 1000;
    first_row_ = timeline.rows.size() - std::min(timeline.rows.size(), most_rows);
    svg_ = add_element(document_, "svg",
                       {{"xmlns", "http://www.w3.org/2000/svg"}, {"class", "figures"}});
    add_element(svg_, "style", {}, assets::figures_css);
    svg_.append_buffer(assets::symbols_svg.data(), assets::symbols_svg.size());
    add_element(svg_, "rect", {{"class", "paper"}, {"width", "100%"}, {"height", "100%"}});

    place_columns();
    draw_heading();
    for (std::size_t row = first_row_; row < timeline.rows.size(); ++row) draw_row(row);
    draw_lanes();
    for (const Stroke& stroke : drawing_.strokes) {
      if (stroke.to.row >= first_row_) draw(stroke);
    }
    if (timeline.loop) {
      add_element(svg_, "path",
                  {{"class", "loop"},
                   {"d", fmt::format("M16 {}H5V{}H16", y_of(timeline.rows.size() - 1),
                                     y_of(*timeline.loop))}});
    }
    const double height = top_ + 12;
    svg_.append_attribute("width") = static_cast<int>(width_);
    svg_.append_attribute("height") = static_cast<int>(height);
    svg_.append_attribute("viewBox") = fmt::format("0 0 {:.0f} {:.0f}", width_, height).c_str();
  }

  [[nodiscard]] std::string text() const { return markup_of(document_); }

 private:
  static constexpr std::size_t most_text = 40;  // These are characters in a line.
  static constexpr std::size_t most_notes = 64;
  static constexpr std::size_t most_label = 32;

  /// The middle of the row's first line.
  [[nodiscard]] double y_of(std::size_t row) const {
    return row_tops_[std::max(row, first_row_) - first_row_] + 12;
  }

  void place_columns() {
    std::size_t time = 0;
    std::size_t text = 0;
    std::size_t notes = 0;
    for (std::size_t i = first_row_; i < timeline_->rows.size(); ++i) {
      const Timeline::Row& row = timeline_->rows[i];
      if (row.time) time = std::max(time, fmt::formatted_size("t={} ", *row.time));
      text = std::max(text, row.text.size());
      notes = std::max(notes, summary_of(*timeline_, i).size());
    }
    number_edge_ = 20 + width_of(fmt::formatted_size("{}", timeline_->rows.size()));
    time_edge_ = number_edge_ + width_of(time);
    double x = time_edge_ + 18 + width_of(std::min(text, most_text));
    for (std::size_t i = 0; i < timeline_->lanes.size(); ++i) {
      const LaneExtent& lane = drawing_.lanes[i];
      const double half_name =
          std::max(40.0, 6 + (width_of(std::min(timeline_->lanes[i].size(), most_label)) / 2));
      lifelines_.push_back(x + std::max(lane.left, half_name));
      const double labels =
          label_character_width * static_cast<double>(std::min(lane.label, most_label));
      x = lifelines_.back() + std::max(lane.right + labels, half_name);
    }
    notes_edge_ = x + 6;
    width_ = notes_edge_ + width_of(std::min(notes, most_notes)) + 16;
  }

  void write(pugi::xml_node parent, const std::string& style, double x, double y,
             const std::string& words) {
    if (!words.empty()) add_element(parent, "text", {{"class", style}, {"x", x}, {"y", y}}, words);
  }

  void write_heading(const std::string& style, const std::string& line) {
    const std::string words = shortened(line, 150);
    write(svg_, style, 12, top_ += 19, words);
    width_ =
        std::max(width_, 24 + (static_cast<double>(words.size()) * (style == "title" ? 8.6 : 7.3)));
  }

  void draw_heading() {
    constexpr int most_lines = 12;
    const std::optional<model::Failure>& failure = timeline_->failure;
    write_heading("title",
                  timeline_->title + (failure ? " fails " + failure->property : " passes"));
    std::istringstream message(failure ? failure->message : "");
    std::string line;
    for (int count = 0; count < most_lines && std::getline(message, line); ++count) {
      write_heading("verdict", line);
    }
    if (timeline_->known) write_heading("action", "Known: " + *timeline_->known);
    for (const Timeline::Fact& fact : timeline_->facts | std::views::take(most_lines)) {
      write_heading("action", fmt::format("{} {}: step {}", fact.kind, fact.text, fact.row));
    }
    for (const std::string& part : wrapped(timeline_->plan, 140)) write_heading("faint", part);
    if (first_row_ > 0) write_heading("faint", fmt::format("From step {} on", first_row_));
    top_ += 38;
  }

  void draw_row(std::size_t number) {
    const Timeline::Row& row = timeline_->rows[number];
    const std::vector<std::string> text = wrapped(row.text, most_text);
    const std::vector<std::string> notes = wrapped(summary_of(*timeline_, number), most_notes);
    const double height =
        10 + (line_height *
              static_cast<double>(std::max({text.size(), notes.size(), drawing_.lines[number]})));
    row_tops_.push_back(std::exchange(top_, top_ + height));
    const double y = y_of(number);
    const bool fails = timeline_->failure && number + 1 == timeline_->rows.size();
    const pugi::xml_node group = add_element(svg_, "g",
                                             {{"class", fails         ? "failing"
                                                        : row.matters ? "row"
                                                                      : "dim"}});
    if (fails) {
      add_element(group, "rect",
                  {{"x", 1}, {"y", row_tops_.back()}, {"width", width_ - 2}, {"height", height}});
    }
    if (number > 0 && number <= timeline_->steps)
      write(group, "faint right", number_edge_, y, std::to_string(number));
    if (row.time) write(group, "faint right", time_edge_, y, fmt::format("t={}", *row.time));
    for (std::size_t i = 0; i < std::max(text.size(), notes.size()); ++i) {
      const double line = y + (line_height * static_cast<double>(i));
      if (i < text.size())
        write(group, row.fault ? "faulty" : "action", time_edge_ + 12, line, text[i]);
      if (i < notes.size()) write(group, "note", notes_edge_, line, notes[i]);
    }
  }

  void draw_lanes() {
    const double top = row_tops_.front();
    for (std::size_t i = 0; i < timeline_->lanes.size(); ++i) {
      const double x = lifelines_[i];
      write(svg_, "lane", x, top - 10, shortened(timeline_->lanes[i], most_label));
      add_element(svg_, "line",
                  {{"class", "lifeline"}, {"x1", x}, {"y1", top}, {"x2", x}, {"y2", top_}});
    }
  }

  void draw(const Stroke& stroke) {
    const double x1 = lifelines_[stroke.from.lane] + stroke.from.x;
    const double x2 = lifelines_[stroke.to.lane] + stroke.to.x;
    const double y1 = y_of(stroke.from.row) + stroke.from.y;
    const double y2 = y_of(stroke.to.row) + stroke.to.y;
    const bool dim = stroke.form != Stroke::Form::box && !timeline_->rows[stroke.to.row].matters;
    const std::string style = stroke.style + (dim ? " dim" : "");
    pugi::xml_node shape;
    switch (stroke.form) {
      case Stroke::Form::line:
        shape = add_element(svg_, "line",
                            {{"class", style}, {"x1", x1}, {"y1", y1}, {"x2", x2}, {"y2", y2}});
        break;
      case Stroke::Form::box:
        shape = add_element(svg_, "rect",
                            {{"class", style},
                             {"x", x1},
                             {"y", y1},
                             {"width", x2 - x1},
                             {"height", std::max(y2 - y1, 0.0)}});
        break;
      case Stroke::Form::symbol:
        shape = add_element(
            svg_, "use",
            {{"class", dim ? "dim" : ""}, {"href", "#" + stroke.style}, {"x", x1}, {"y", y2}});
        break;
      case Stroke::Form::label:
        write(svg_, style, x1, y2, shortened(stroke.text, most_label));
        return;
    }
    add_element(shape, "title", {}, stroke.text);
  }

  const Timeline* timeline_;
  Drawing drawing_;
  pugi::xml_document document_;
  pugi::xml_node svg_;
  std::size_t first_row_ = 0;
  double top_ = 2;  // Of whatever is drawn next.
  double width_ = 0;
  double number_edge_ = 0;  // The right edges of a step's number and time.
  double time_edge_ = 0;
  double notes_edge_ = 0;  // The left edge of its notes.
  std::vector<double> lifelines_;
  std::vector<double> row_tops_;
};

}  // namespace

std::string svg_picture(const Timeline& timeline) { return Picture(timeline).text(); }

}  // namespace simcheck::detail::viewer
