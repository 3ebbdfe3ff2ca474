#pragma once

#include <fmt/format.h>
#include <pugixml.hpp>

#include <initializer_list>
#include <string>
#include <string_view>

// SVG and HTML are built as trees, so that users' text can only ever be text.
namespace simcheck::detail::viewer {

struct Attribute {
  Attribute(const char* key, std::string text) : name(key), value(std::move(text)) {}
  Attribute(const char* key, double number) : name(key), value(fmt::format("{:.7g}", number)) {}

  const char* name;
  std::string value;
};

pugi::xml_node add_element(pugi::xml_node parent, const char* name,
                           std::initializer_list<Attribute> attributes = {},
                           std::string_view text = {});

std::string markup_of(const pugi::xml_document& document);

/// At most that many characters, the last of which is an ellipsis if any were left out.
std::string shortened(std::string_view text, std::size_t characters);

}  // namespace simcheck::detail::viewer
