#include <algorithm>
#include <sstream>

#include <simcheck/tools/viewer/assets.hpp>
#include <simcheck/tools/viewer/markup.hpp>
#include <simcheck/tools/viewer/shapes.hpp>

namespace simcheck::detail::viewer {
namespace {

class Picture {
 public:
  explicit Picture(const Timeline& timeline) : timeline_(&timeline), columns_(timeline) {
    constexpr std::size_t most_rows = 1000;
    first_row_ = timeline.rows.size() - std::min(timeline.rows.size(), most_rows);
    svg_ = add_element(document_, "svg",
                       {{"xmlns", "http://www.w3.org/2000/svg"}, {"class", "figures"}});
    add_element(svg_, "style", {}, assets::figures_css);
    svg_.append_buffer(assets::symbols_svg.data(), assets::symbols_svg.size());
    add_element(svg_, "rect", {{"class", "paper"}, {"width", "100%"}, {"height", "100%"}});

    draw_heading();
    for (std::size_t row = first_row_; row < timeline.rows.size(); ++row) draw_row(row);
    draw_lanes();
    for (const Stroke& stroke : strokes_of(timeline, columns_)) {
      if (stroke.last >= first_row_) draw(stroke);
    }
    const double height = y_of(timeline.rows.size());
    svg_.append_attribute("width") = static_cast<int>(width_);
    svg_.append_attribute("height") = static_cast<int>(height);
    svg_.append_attribute("viewBox") = fmt::format("0 0 {:.0f} {:.0f}", width_, height).c_str();
  }

  [[nodiscard]] std::string text() const { return markup_of(document_); }

 private:
  [[nodiscard]] double y_of(std::size_t row) const {
    return top_ +
           (row_height * (static_cast<double>(std::max(row, first_row_) - first_row_) + 0.5));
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
    if (first_row_ > 0) write_heading("faint", fmt::format("From step {} on", first_row_));
    top_ += 38;
  }

  void draw_row(std::size_t number) {
    const Timeline::Row& row = timeline_->rows[number];
    const double y = y_of(number);
    const bool fails = timeline_->failure && number + 1 == timeline_->rows.size();
    const pugi::xml_node group = add_element(svg_, "g",
                                             {{"class", fails         ? "failing"
                                                        : row.matters ? "row"
                                                                      : "dim"}});
    if (fails) {
      add_element(
          group, "rect",
          {{"x", 1}, {"y", y - (row_height / 2)}, {"width", width_ - 2}, {"height", row_height}});
    }
    if (number == timeline_->loop) {
      const double bottom = y_of(timeline_->rows.size() - 1);
      add_element(svg_, "path",
                  {{"class", "loop"}, {"d", fmt::format("M16 {}H5V{}H16", bottom, y)}});
    }
    write(group, "faint right", columns_.number, y, number > 0 ? std::to_string(number) : "");
    write(group, "faint right", columns_.time, y, row.time ? fmt::format("t={}", *row.time) : "");
    write(group, row.fault ? "faulty" : "action", columns_.text, y,
          shortened(row.text, columns_.text_characters));
    write(group, "note", columns_.notes, y,
          summary_of(*timeline_, number, columns_.note_characters));
  }

  void draw_lanes() {
    const double bottom = y_of(timeline_->rows.size() - 1) + (row_height / 2);
    for (std::size_t i = 0; i < timeline_->lanes.size(); ++i) {
      const double x = columns_.lanes[i];
      write(svg_, "lane", x, top_ - 10,
            shortened(timeline_->lanes[i], static_cast<std::size_t>(columns_.lane_width / 7.5)));
      add_element(svg_, "line",
                  {{"class", "lifeline"}, {"x1", x}, {"y1", top_}, {"x2", x}, {"y2", bottom}});
    }
  }

  void draw(const Stroke& stroke) {
    const double y1 = y_of(stroke.first);
    const double y2 = y_of(stroke.last) + stroke.drop;
    const bool dim = stroke.form != Stroke::Form::box && !timeline_->rows[stroke.last].matters;
    const std::string style = stroke.style + (dim ? " dim" : "");
    pugi::xml_node shape;
    switch (stroke.form) {
      case Stroke::Form::line:
        shape = add_element(
            svg_, "line",
            {{"class", style}, {"x1", stroke.x1}, {"y1", y1}, {"x2", stroke.x2}, {"y2", y2}});
        break;
      case Stroke::Form::box:
        shape = add_element(svg_, "rect",
                            {{"class", style},
                             {"x", stroke.x1},
                             {"y", y1},
                             {"width", stroke.x2 - stroke.x1},
                             {"height", y2 - y1}});
        break;
      case Stroke::Form::symbol:
        shape = add_element(svg_, "use",
                            {{"class", dim ? "dim" : ""},
                             {"href", "#" + stroke.style},
                             {"x", stroke.x1},
                             {"y", y2}});
        break;
      case Stroke::Form::label:
        write(svg_, style, stroke.x1, y2, stroke.text);
        return;
    }
    add_element(shape, "title", {}, stroke.text);
  }

  const Timeline* timeline_;
  Columns columns_;
  pugi::xml_document document_;
  pugi::xml_node svg_;
  std::size_t first_row_ = 0;
  double top_ = 2;
  double width_ = columns_.width;
};

}  // namespace

std::string svg_picture(const Timeline& timeline) { return Picture(timeline).text(); }

}  // namespace simcheck::detail::viewer
