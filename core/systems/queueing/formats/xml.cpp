#include <algorithm>
#include <cmath>

#include <simcheck/core/systems/queueing/formats/xml.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

/// Finds the first node that lies too deep.
struct DepthGauge : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    last = node;
    return static_cast<std::size_t>(depth()) < max_nesting;
  }

  pugi::xml_node last;
};

}  // namespace

XmlDocument::XmlDocument(std::string_view text) {
  if (static_cast<std::size_t>(std::ranges::count(text, '<')) > 2 * max_file_values) {
    refuse("more than the limit of {} tags", 2 * max_file_values);
  }
  const pugi::xml_parse_result result = document_.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  // pugixml's offsets are into the text as UTF-8.
  const bool widened = result.encoding == pugi::encoding_latin1;
  std::uint32_t offset = 0;
  for (const char byte : text) {
    offset += widened && static_cast<unsigned char>(byte) >= 0x80 ? 2 : 1;
    if (byte == '\n') line_starts_.push_back(offset);
  }
  if (!result)
    throw InputError(fmt::format("not valid XML: {}", result.description()),
                     line_at(result.offset));
  if (DepthGauge gauge; !document_.traverse(gauge)) {
    throw InputError(fmt::format("nested deeper than the limit of {}", max_nesting),
                     line_at(gauge.last.offset_debug()));
  }
}

std::size_t XmlDocument::line_at(std::ptrdiff_t offset) const {
  return 1 + static_cast<std::size_t>(
                 std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) -
                 line_starts_.begin());
}

std::size_t Xml::line() const { return document_->line_at(node_.offset_debug()); }

std::vector<Xml> Xml::children(std::string_view tag) const {
  std::vector<Xml> found;
  for (const pugi::xml_node child : node_.children()) {
    if (child.type() == pugi::node_element && (tag.empty() || tag == child.name()))
      found.emplace_back(child, *document_);
  }
  return found;
}

std::optional<Xml> Xml::find(const char* tag) const {
  const pugi::xml_node child = node_.child(tag);
  return child.empty() ? std::nullopt : std::optional(Xml(child, *document_));
}

std::string_view Xml::attribute(const char* name) const {
  if (!has(name)) fail(fmt::format("{} lacks the attribute \"{}\"", excerpt(tag()), name));
  return node_.attribute(name).value();
}

std::string_view Xml::type() const {
  const std::string_view path = attribute("classPath");
  return path.substr(path.rfind('.') + 1);
}

Xml Xml::part(std::size_t position) const {
  const std::vector<Xml> all = parts();
  if (position >= all.size())
    fail(fmt::format("{} needs at least {} subParameter elements", excerpt(name()), position + 1));
  return all[position];
}

std::vector<std::pair<std::size_t, Xml>> Xml::by_class(const Names& classes) const {
  std::vector<std::pair<std::size_t, Xml>> found;
  std::optional<std::size_t> named;
  for (const Xml& child : children()) {
    if (child.tag() == "refClass") {
      if (named) child.fail("a refClass must be followed by its subParameter");
      named = child.index_in(classes, child.node_.child_value());
    } else if (child.tag() == "subParameter") {
      if (found.size() == classes.size())
        child.refuse_feature("more than one entry for each class");
      found.emplace_back(named.value_or(found.size()), child);
      named.reset();
    }
  }
  return found;
}

std::string_view Xml::value() const {
  if (node_.child("value").empty()) fail(fmt::format("{} has no value", excerpt(name())));
  return node_.child_value("value");
}

bool Xml::is_null() const { return std::string_view(node_.child_value("value")) == "null"; }

double Xml::to_number(std::string_view text) const {
  const std::optional<double> number = real_from(text);
  if (!number) fail(fmt::format("expected a number, found {}", excerpt(text)));
  return *number;
}

int Xml::to_integer(double number) const {
  if (number != std::floor(number) || std::abs(number) > 1e9)
    fail(fmt::format("expected a whole number, found {}", number));
  return static_cast<int>(number);
}

std::size_t Xml::to_count(double number) const {
  const std::optional<std::size_t> whole = count_from(number);
  if (!whole) fail(fmt::format("expected a whole number that is not negative, found {}", number));
  return *whole;
}

std::size_t Xml::to_limit(double number) const {
  return limit_from(number) == unlimited ? unlimited : to_count(number);
}

bool Xml::to_flag(std::string_view text) const {
  const std::optional<bool> truth = choose<bool>(text, {{"true", true}, {"false", false}});
  if (!truth) fail(fmt::format("expected true or false, found {}", excerpt(text)));
  return *truth;
}

std::string Xml::owner() const {
  for (pugi::xml_node above = node_; !above.empty(); above = above.parent()) {
    if (std::string_view(above.name()) == "node")
      return "node " + excerpt(above.attribute("name").value());
  }
  return {};
}

std::string Xml::place() const {
  const std::string node = owner();
  return fmt::format("line {}{}{}", line(), node.empty() ? "" : ", ", node);
}

void Xml::fail(std::string_view cause) const {
  const std::string node = owner();
  throw InputError(fmt::format("{}{}{}", node, node.empty() ? "" : ": ", cause), line());
}

void Xml::refuse_feature(std::string_view feature) const {
  fail(fmt::format("{} is not implemented", feature));
}

}  // namespace simcheck::queueing::detail::formats
