#include <sstream>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/tools/viewer/markup.hpp>

namespace simcheck::detail::viewer {

pugi::xml_node add_element(pugi::xml_node parent, const char* name,
                           std::initializer_list<Attribute> attributes, std::string_view text) {
  pugi::xml_node element = parent.append_child(name);
  for (const Attribute& attribute : attributes) {
    element.append_attribute(attribute.name) = text::printable(attribute.value).c_str();
  }
  if (!text.empty()) element.text() = text::printable(text).c_str();
  return element;
}

std::string markup_of(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(
      text, "",
      pugi::format_indent | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return std::move(text).str();
}

std::string shortened(std::string_view text, std::size_t characters) {
  std::size_t count = 0;
  std::size_t last_start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xc0) == 0x80) continue;  // Within a UTF-8 character.
    if (++count > characters) return std::string(text.substr(0, last_start)) + "…";
    last_start = i;
  }
  return std::string(text);
}

}  // namespace simcheck::detail::viewer
