#include <algorithm>
#include <cmath>

#include <simcheck/tools/viewer/assets.hpp>
#include <simcheck/tools/viewer/charts.hpp>
#include <simcheck/tools/viewer/markup.hpp>

namespace simcheck::detail::viewer {
namespace {

constexpr double chart_width = 480;

/// From 0 to a round number, over some pixels.
struct Scale {
  Scale(double largest, double from, double to) : start(from), end(to) {
    if (!(largest > 0) || std::isinf(largest)) largest = 1;
    const double power = std::pow(10, std::floor(std::log10(largest / 5)));
    for (const double factor : {10, 5, 2, 1}) {
      if (largest / (power * factor) <= 5) tick = power * factor;
    }
    ticks = static_cast<int>(std::ceil(largest / tick));
  }

  double operator()(double value) const {
    return start + ((end - start) * std::clamp(value / (tick * ticks), 0.0, 1.0));
  }

  double start;
  double end;
  double tick = 1;
  int ticks = 1;
};

void chart_text(pugi::xml_node svg, const char* style, double x, double y,
                const std::string& text) {
  add_element(svg, "text", {{"class", style}, {"x", x}, {"y", y}}, text);
}

void chart_path(pugi::xml_node svg, const char* style, const std::string& path) {
  add_element(svg, "path", {{"class", style}, {"d", path}});
}

pugi::xml_node add_chart(pugi::xml_node parent, const std::string& title, double height) {
  const pugi::xml_node figure = add_element(parent, "figure");
  add_element(figure, "figcaption", {}, title);
  return add_element(figure, "svg",
                     {{"class", "figures"},
                      {"role", "img"},
                      {"aria-label", title},
                      {"viewBox", fmt::format("0 0 {} {}", chart_width, height)}});
}

void add_ticks_across(pugi::xml_node svg, const Scale& x, double top, double bottom) {
  for (int i = 0; i <= x.ticks; ++i) {
    chart_path(svg, "lifeline", fmt::format("M{:.1f} {}V{}", x(i * x.tick), top, bottom));
    chart_text(svg, "faint middle", x(i * x.tick), bottom + 12, fmt::format("{:g}", i * x.tick));
  }
}

void draw_chart(pugi::xml_node parent, const IntervalChart& chart) {
  const pugi::xml_node figure = add_element(parent, "figure");
  add_element(figure, "figcaption", {}, chart.title);
  double largest = 0;
  for (const auto& bar : chart.bars)
    largest = std::max(largest, bar.mean + std::fmax(bar.half_width, 0));
  const Scale x(largest, 0, 100);
  const auto percent = [&x](double value) { return fmt::format("{:.2f}%", x(value)); };

  // The labels are text of the page, so that long ones wrap.
  const pugi::xml_node rows = add_element(figure, "div", {{"class", "bars"}});
  for (const IntervalChart::Bar& bar : chart.bars) {
    add_element(rows, "span", {{"class", bar.is_part ? "part" : "whole"}}, bar.label);
    const pugi::xml_node svg = add_element(rows, "svg", {{"aria-hidden", "true"}});
    add_element(svg, "rect",
                {{"class", bar.is_part ? "connection" : "work"},
                 {"y", bar.is_part ? 5.0 : 2.0},
                 {"height", bar.is_part ? 6.0 : 12.0},
                 {"width", percent(bar.mean)}});
    std::string value = fmt::format("{:.4g}", bar.mean);
    if (!std::isnan(bar.half_width)) {
      const std::string low = percent(bar.mean - bar.half_width);
      const std::string high = percent(bar.mean + bar.half_width);
      add_element(svg, "line",
                  {{"class", "interval"}, {"x1", low}, {"x2", high}, {"y1", 8}, {"y2", 8}});
      for (const std::string& end : {low, high}) {
        add_element(svg, "line",
                    {{"class", "interval"}, {"x1", end}, {"x2", end}, {"y1", 4}, {"y2", 12}});
      }
      value += fmt::format(" ± {:.2g}", bar.half_width);
    }
    add_element(rows, "span", {}, value);
  }
}

void draw_chart(pugi::xml_node parent, const StepChart& chart) {
  if (chart.values.empty()) return;
  const pugi::xml_node svg = add_chart(parent, chart.title, 200);
  const Scale x(chart.times.back(), 60, chart_width - 30);
  const Scale y(std::ranges::max(chart.values), 174, 20);
  add_ticks_across(svg, x, y.end, y.start);
  for (int i = 0; i <= y.ticks; ++i) {
    chart_path(svg, "lifeline", fmt::format("M{} {:.1f}H{}", x.start, y(i * y.tick), x.end));
    chart_text(svg, "faint right", x.start - 6, y(i * y.tick), fmt::format("{:g}", i * y.tick));
  }
  std::string course = fmt::format("M{} {}", x.start, y.start);
  for (std::size_t i = 0; i < chart.values.size(); ++i) {
    course += fmt::format("V{:.1f}H{:.1f}", y(chart.values[i]), x(chart.times[i + 1]));
  }
  chart_path(svg, "course", course);
  chart_path(svg, "warm-up", fmt::format("M{:.1f} 4V{}", x(chart.warm_up), y.start));
  chart_text(
      svg, "note", x(chart.warm_up) + 5, 9,
      chart.warm_up > 0 ? fmt::format("warm-up ends at {:.4g}", chart.warm_up) : "no warm-up cut");
}

}  // namespace

std::string html_page(const ChartPage& page) {
  pugi::xml_document document;
  add_element(document, "title", {}, page.title);
  const pugi::xml_node body = add_element(document, "body", {{"class", "charts"}});
  add_element(body, "h1", {}, page.title);
  for (const std::string& note : page.notes) add_element(body, "p", {}, note);
  const pugi::xml_node means = add_element(body, "section");
  for (const IntervalChart& chart : page.intervals) draw_chart(means, chart);
  const pugi::xml_node courses = add_element(body, "section");
  for (const StepChart& chart : page.courses) draw_chart(courses, chart);
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\">\n<meta "
      "charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, "
      "initial-scale=1\">\n<style>\n{}{}</style>\n{}</html>\n",
      assets::figures_css, assets::page_css, markup_of(document));
}

}  // namespace simcheck::detail::viewer
