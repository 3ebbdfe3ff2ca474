#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include <simcheck/shrink/gate/gate.hpp>
#include <simcheck/shrink/gate/trees.hpp>

namespace simcheck::detail::shrink::gate {

/// The values of the best record at one moment: the plan, and the answers of the start and of each
/// step. Every part of them has an index, in the order in which a record shows them.
class Values {
 public:
  static constexpr std::size_t none = -1;

  explicit Values(Gate& gate);
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;

  [[nodiscard]] std::size_t size() const { return parts_.size(); }
  const fields::Tree& operator[](std::size_t part) const { return *parts_[part].tree; }

  /// The parts within `part` are those after it and before this.
  [[nodiscard]] std::size_t end_of(std::size_t part) const { return parts_[part].end; }
  [[nodiscard]] std::size_t parent_of(std::size_t part) const { return parts_[part].parent; }
  [[nodiscard]] std::size_t position_of(std::size_t part) const { return parts_[part].position; }
  [[nodiscard]] bool in_plan(std::size_t part) const { return section_of(part).is_plan; }

  /// The index of the step that chose it; `none` for the plan and the start.
  [[nodiscard]] std::size_t step_of(std::size_t part) const { return section_of(part).step; }

  [[nodiscard]] const run::Record& record() const { return record_; }
  [[nodiscard]] Gate& gate() const { return *gate_; }

  /// Whether the gate has found a better record since.
  [[nodiscard]] bool outdated() const { return gate_->accepted() != accepted_; }

 private:
  friend class Draft;

  struct Section {
    fields::Tree tree;
    bool is_plan = false;
    std::size_t step = none;
  };

  struct Part {
    const fields::Tree* tree;
    std::size_t section;
    std::size_t parent;
    std::size_t position;  // Among its parent's items.
    std::size_t end;
  };

  void add_parts(const fields::Tree& tree, std::size_t section, std::size_t parent,
                 std::size_t position);
  [[nodiscard]] const Section& section_of(std::size_t part) const {
    return sections_[parts_[part].section];
  }

  Gate* gate_;
  std::uint64_t accepted_;
  run::Record record_;
  std::vector<Section> sections_;
  std::vector<Part> parts_;
};

/// A candidate that is being made from some values. Only what is edited gets copied.
class Draft {
 public:
  explicit Draft(const Values& values) : values_(&values) {}

  /// Deleting items moves those after them, so edit later parts first.
  fields::Tree& operator[](std::size_t part);

  /// Gives a part another value. It keeps its key.
  Draft& replace(std::size_t part, fields::Tree value);

  /// Nothing if the plan has left its shape.
  [[nodiscard]] std::optional<run::Record> record() const;

  bool offer() const;

 private:
  const Values* values_;
  std::map<std::size_t, fields::Tree> edited_;  // By section.
};

/// Calls `visit` with each part in turn, of values that are renewed whenever the best changes.
void for_each_part(Gate& gate, const std::function<void(const Values&, std::size_t)>& visit);

}  // namespace simcheck::detail::shrink::gate
