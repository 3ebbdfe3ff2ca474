#pragma once

#include <pugixml.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/queueing/formats/reading.hpp>

namespace simcheck::queueing::detail::formats {

class XmlDocument;

/// An element of a JMT file, which knows its line. Each function throws InputError if the element
/// is not what it asks for.
class Xml {
 public:
  Xml(pugi::xml_node node, const XmlDocument& document) : node_(node), document_(&document) {}

  [[nodiscard]] std::string_view tag() const { return node_.name(); }
  [[nodiscard]] std::size_t line() const;

  /// All of them, or those with one tag.
  [[nodiscard]] std::vector<Xml> children(std::string_view tag = {}) const;
  [[nodiscard]] std::optional<Xml> find(const char* tag) const;

  [[nodiscard]] bool has(const char* attribute) const {
    return !node_.attribute(attribute).empty();
  }
  [[nodiscard]] std::string_view attribute(const char* name) const;
  [[nodiscard]] double number(const char* attribute) const {
    return to_number(this->attribute(attribute));
  }
  [[nodiscard]] std::size_t count(const char* attribute) const {
    return to_count(number(attribute));
  }
  [[nodiscard]] std::size_t limit(const char* attribute) const {
    return to_limit(number(attribute));
  }
  [[nodiscard]] bool flag(const char* attribute) const {
    return to_flag(this->attribute(attribute));
  }

  // A `parameter` or `subParameter`, which stands for a Java object.

  [[nodiscard]] std::string_view name() const { return node_.attribute("name").value(); }
  /// Its Java class, without the package.
  [[nodiscard]] std::string_view type() const;
  [[nodiscard]] std::vector<Xml> parts() const { return children("subParameter"); }
  [[nodiscard]] Xml part(std::size_t position) const;
  /// Each part with the class before it. Without classes, the parts are in the order of classes.
  [[nodiscard]] std::vector<std::pair<std::size_t, Xml>> by_class(const Names& classes) const;

  [[nodiscard]] std::string_view text() const { return node_.child_value(); }
  [[nodiscard]] std::string_view value() const;
  [[nodiscard]] bool is_null() const;
  [[nodiscard]] double number() const { return to_number(value()); }
  [[nodiscard]] std::size_t count() const { return to_count(number()); }
  [[nodiscard]] std::size_t limit() const { return to_limit(number()); }
  [[nodiscard]] bool flag() const { return to_flag(value()); }
  [[nodiscard]] int to_integer(double number) const;

  /// Calls `read`, and gives any error of its own this place.
  template <class Read>
  auto blame(const Read& read) const {
    try {
      return read();
    } catch (const InputError& error) {
      if (error.line() != 0) throw;
      fail(error.cause());
    }
  }

  [[nodiscard]] std::size_t index_in(const Names& names, std::string_view wanted) const {
    return blame([&] { return names.index_of(wanted); });
  }

  /// Its line, and the node that it belongs to, if any.
  [[nodiscard]] std::string place() const;

  /// Names the node that the element belongs to, if any.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void refuse_feature(std::string_view feature) const;
  [[noreturn]] void refuse_type() const { refuse_feature(excerpt(type())); }

 private:
  [[nodiscard]] double to_number(std::string_view text) const;
  [[nodiscard]] std::size_t to_count(double number) const;
  [[nodiscard]] std::size_t to_limit(double number) const;
  [[nodiscard]] bool to_flag(std::string_view text) const;

  [[nodiscard]] std::string owner() const;

  pugi::xml_node node_;
  const XmlDocument* document_;
};

/// Entities that a document defines for itself are not expanded, and nothing is fetched.
class XmlDocument {
 public:
  explicit XmlDocument(std::string_view text);

  [[nodiscard]] Xml root() const { return {document_.document_element(), *this}; }
  [[nodiscard]] std::size_t line_at(std::ptrdiff_t offset) const;

 private:
  pugi::xml_document document_;
  std::vector<std::uint32_t> line_starts_;
};

}  // namespace simcheck::queueing::detail::formats
