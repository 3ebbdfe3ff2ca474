#pragma once

#include <memory>
#include <vector>

#include <simcheck/core/systems/linux/open_file.hpp>

namespace simcheck::detail::sys {

/// A process's table of descriptors. Its threads share it, and `fork` copies it.
class Descriptors {
 public:
  /// How many may be open at once. It is the limit that systemd gives a service which asks for all.
  static constexpr int limit = 524288;

  /// Numbers below `first` belong to the real kernel, and calls on them are `native`.
  explicit Descriptors(int first = 0) : first_(first) {}
  Descriptors(const Descriptors& other);
  Descriptors& operator=(const Descriptors&) = delete;
  ~Descriptors() = default;

  [[nodiscard]] int first() const { return first_; }
  [[nodiscard]] bool is_native(int number) const { return number >= 0 && number < first_; }

  /// Null if the descriptor is not open.
  [[nodiscard]] const std::shared_ptr<OpenFile>& find(int number) const;
  /// Null as well if it is open as something else.
  template <class File>
  [[nodiscard]] File* find_as(int number) const {
    return dynamic_cast<File*>(find(number).get());
  }

  /// Returns the lowest free number from `at_least` on, or -EMFILE.
  int add(std::shared_ptr<OpenFile> file, bool close_on_exec, int at_least = 0);
  /// Returns 0 or an errno.
  int close(Context& context, int number);
  /// For the exit of a process.
  void close_all(Context& context);
  void close_for_exec(Context& context);

  [[nodiscard]] bool closes_on_exec(int number) const;
  void set_close_on_exec(int number, bool closes);
  /// One past the highest number that is open.
  [[nodiscard]] int end() const { return first_ + static_cast<int>(slots_.size()); }

 private:
  struct Slot {
    std::shared_ptr<OpenFile> file;
    bool close_on_exec = false;
  };

  int first_;
  std::vector<Slot> slots_;
  std::size_t lowest_free_ = 0;  // No slot below it is free.
};

}  // namespace simcheck::detail::sys
