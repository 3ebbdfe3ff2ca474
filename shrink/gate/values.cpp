#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/shrink/gate/values.hpp>

namespace simcheck::detail::shrink::gate {

Values::Values(Gate& gate) : gate_(&gate), accepted_(gate.accepted()), record_(gate.best()) {
  if (!gate.task().generated_plans) {
    sections_.push_back({tree_of_plan(record_.setup.plan, *gate.task().plan_shape), true});
  }
  const auto add_answers = [this](run::RecordedStep& step, std::size_t index) {
    if (!all_answers(step).empty()) sections_.push_back({tree_of_answers(step), false, index});
    step.asked.clear();  // Replay has no use for them, and each candidate is a copy.
  };
  if (record_.start) add_answers(*record_.start, none);
  for (std::size_t i = 0; i < record_.steps.size(); ++i) add_answers(record_.steps[i], i);
  for (std::size_t i = 0; i < sections_.size(); ++i) add_parts(sections_[i].tree, i, none, 0);
}

void Values::add_parts(const fields::Tree& tree, std::size_t section, std::size_t parent,
                       std::size_t position) {
  const std::size_t part = parts_.size();
  parts_.push_back({&tree, section, parent, position, 0});
  for (std::size_t i = 0; i < tree.items.size(); ++i) add_parts(tree.items[i], section, part, i);
  parts_[part].end = parts_.size();
}

fields::Tree& Draft::operator[](std::size_t part) {
  const Values::Part& place = values_->parts_[part];
  if (place.parent == Values::none) {
    return edited_.try_emplace(place.section, *place.tree).first->second;
  }
  std::vector<fields::Tree>& items = (*this)[place.parent].items;
  SIMCHECK_ASSERT(place.position < items.size());
  return items[place.position];
}

Draft& Draft::replace(std::size_t part, fields::Tree value) {
  fields::Tree& old = (*this)[part];
  value.key = std::move(old.key);
  old = std::move(value);
  return *this;
}

std::optional<run::Record> Draft::record() const {
  run::Record candidate = values_->record();
  for (const auto& [index, tree] : edited_) {
    const Values::Section& section = values_->sections_[index];
    if (!section.is_plan) {
      run::RecordedStep& step =
          section.step == Values::none ? *candidate.start : candidate.steps[section.step];
      step.choices = choices_of_tree(tree);
    } else if (std::optional<Value> plan =
                   plan_of_tree(tree, *values_->gate().task().plan_shape, candidate.setup.plan)) {
      candidate.setup.plan = std::move(*plan);
    } else {
      return std::nullopt;
    }
  }
  return candidate;
}

bool Draft::offer() const {
  const std::optional<run::Record> candidate = record();
  if (!candidate) return false;
  const bool edits_plan = !edited_.empty() && values_->sections_[edited_.begin()->first].is_plan;
  return edits_plan ? values_->gate().offer_plan(*candidate) : values_->gate().offer(*candidate);
}

void for_each_part(Gate& gate, const std::function<void(const Values&, std::size_t)>& visit) {
  std::optional<Values> values(std::in_place, gate);
  for (std::size_t part = 0; part < values->size(); ++part) {
    visit(*values, part);
    if (values->outdated()) values.emplace(gate);
  }
}

}  // namespace simcheck::detail::shrink::gate
