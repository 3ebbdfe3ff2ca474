#pragma once

#include <string>
#include <string_view>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/tools/commands/formats.hpp>
#include <simcheck/tools/commands/report.hpp>

namespace simcheck::detail::commands {

/// A plan, record or snapshot that the user named, in any family of formats. Each error that
/// its members throw names the file.
class Document {
 public:
  explicit Document(std::string path);

  /// Null if the file is in one of simcheck's own formats.
  [[nodiscard]] const Format* format() const;

  template <class Read>
  [[nodiscard]] auto parse(const Read& read) const {
    return base::blaming(path_, [&] { return read(std::string_view(text_)); });
  }

  // These have a known model and a valid plan.

  [[nodiscard]] run::Setup plan() const;
  [[nodiscard]] run::Snapshot snapshot() const;
  /// A plan counts as a record without steps.
  [[nodiscard]] run::Record record() const;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string text_;
};

/// Prints what one of a format's functions gave.
Exit print_result(const Format& format, std::string_view result, const Output& output);

}  // namespace simcheck::detail::commands
