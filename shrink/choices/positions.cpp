#include <algorithm>
#include <set>
#include <string_view>

#include <simcheck/shrink/choices/edits.hpp>
#include <simcheck/shrink/choices/passes.hpp>
#include <simcheck/shrink/gate/approach.hpp>
#include <simcheck/shrink/steps/edits.hpp>

namespace simcheck::detail::shrink::choices {
namespace {

using fields::Tree;

/// An item of a loop seldom takes more answers than this: a flag, a kind and a few fields.
constexpr std::size_t longest_span = 8;

bool is_above_its_low(const Tree& tree) {
  return tree.kind == Tree::Kind::integer && tree.number > tree.low && tree.number > 0;
}

/// The answers before `begin` that may count those that follow: the last of each label.
std::vector<std::size_t> counts_before(const Tree& answers, std::size_t begin) {
  constexpr std::size_t most_labels = 4;  // A loop within a loop, and the items' own two labels.
  std::set<std::string_view> labels;
  std::vector<std::size_t> counts;
  for (std::size_t i = begin; i-- > 0 && labels.size() < most_labels;) {
    const Tree& answer = answers.items[i];
    if (labels.insert(answer.key).second && is_above_its_low(answer)) counts.push_back(i);
  }
  return counts;
}

/// Offers answers from which those in [begin, end) have gone, as they are and with each likely
/// count lowered. The items that went are as many as the answers with the first one's label.
bool offer_with_counts(const gate::Values& values, std::size_t part, const Tree& shorter,
                       std::size_t begin, std::size_t end) {
  const Tree& answers = values[part];
  const Replace replace = replacing(values, {part});
  const auto first = answers.items.begin() + std::ptrdiff_t(begin);
  const auto items = std::count_if(first, first + std::ptrdiff_t(end - begin),
                                   [&](const Tree& answer) { return answer.key == first->key; });
  const auto offer_with_lower = [&](std::size_t count) {
    if (answers.items[count].key == first->key && items > 1) return false;
    Tree counted = shorter;
    counted.items[count].number -= items;
    return counted.items[count].number >= counted.items[count].low && replace(counted);
  };
  return std::ranges::any_of(counts_before(answers, begin), offer_with_lower) || replace(shorter);
}

bool delete_span(const gate::Values& values, std::size_t part, std::size_t begin, std::size_t end) {
  return !are_repeated(values[part], begin, end) &&
         offer_with_counts(values, part, without_items(values[part], begin, end), begin, end);
}

/// A recursive choice leaves a node's answer, then those of its first branch, then the next's.
bool delete_node_and_branch(const gate::Values& values, std::size_t part, std::size_t node) {
  constexpr std::size_t longest_leaf = 3;
  const Tree& answers = values[part];
  if (is_simplest(answers.items[node])) return false;
  const std::size_t last = std::min(answers.items.size(), node + (2 * most_partners));
  for (std::size_t begin = node + 2; begin < last; ++begin) {
    if (answers.items[begin].key != answers.items[node].key) continue;
    for (std::size_t end = begin + 1; end <= std::min(last, begin + longest_leaf); ++end) {
      const Tree shorter = without_items(without_items(answers, begin, end), node, node + 1);
      if (replacing(values, {part})(shorter)) return true;
    }
  }
  return false;
}

/// Lowers by one each number in the tree that is above `position`, and has the key if one is given.
void close_position(Tree& tree, base::Int128 position, const std::string* key = nullptr) {
  if (is_above_its_low(tree) && tree.number > position && (key == nullptr || tree.key == *key))
    --tree.number;
  for (Tree& item : tree.items) close_position(item, position, key);
}

/// The numbers that point into a list may lie in it, or anywhere after it.
void delete_item_and_renumber(const gate::Values& values, std::size_t item) {
  const std::size_t list = values.parent_of(item);
  const std::size_t position = values.position_of(item);
  if (values[list].items.size() <= values[list].low) return;
  const auto points_past = [&](std::size_t part) {
    return is_above_its_low(values[part]) && values[part].number > position &&
           values[part].number <= values[list].items.size();
  };
  Tree shorter = without_items(values[list], position, position + 1);
  gate::Draft all_later(values);
  for (const std::size_t later : partners_of(values, list, points_past)) {
    gate::Draft one_later(values);
    --one_later[later].number;
    --all_later[later].number;
    if (one_later.replace(list, shorter).offer()) return;
  }
  if (all_later.replace(list, shorter).offer()) return;
  close_position(shorter, position);
  gate::Draft(values).replace(list, shorter).offer();
}

/// The answer may follow a flag that says that there is one more.
void delete_answer_and_renumber(const gate::Values& values, std::size_t answer) {
  const std::size_t part = values.parent_of(answer);
  const Tree& answers = values[part];
  const std::size_t index = values.position_of(answer);
  const std::string& label = values[answer].key;
  const auto position =
      std::count_if(answers.items.begin(), answers.items.begin() + std::ptrdiff_t(index),
                    [&](const Tree& other) { return other.key == label; });
  for (const std::size_t begin : {index, index - std::min<std::size_t>(index, 1)}) {
    for (const bool same_label : {true, false}) {
      Tree shorter = without_items(answers, begin, index + 1);
      for (std::size_t i = 0; i < shorter.items.size(); ++i) {
        Tree& other = shorter.items[i];
        if (same_label ? other.key == label : i >= begin && other.key != label)
          close_position(other, position);
      }
      if (offer_with_counts(values, part, shorter, begin, index + 1)) return;
    }
  }
}

/// Later steps may pick by position among things that earlier steps made.
bool delete_step_and_renumber(const gate::Values& values, std::size_t step) {
  std::set<std::string> labels;
  const auto is_later = [&](std::size_t part) {
    return values.step_of(part) != gate::Values::none && values.step_of(part) > step;
  };
  for (std::size_t part = 0; part < values.size(); ++part) {
    if (is_later(part) && is_above_its_low(values[part])) labels.insert(values[part].key);
  }
  return std::ranges::any_of(labels, [&](const std::string& label) {
    gate::Draft draft(values);
    for (std::size_t part = 0; part < values.size(); part = values.end_of(part)) {
      if (is_later(part)) close_position(draft[part], 0, &label);
    }
    return values.gate().offer(
        steps::without(draft.record().value(), [step](std::size_t i) { return i == step; }));
  });
}

}  // namespace

void delete_answers(gate::Gate& gate) {
  std::optional<gate::Values> values(std::in_place, gate);
  for (std::size_t part = 0; part < values->size(); ++part) {
    const auto length = [&]() -> std::size_t {
      if (part >= values->size() || (*values)[part].kind != Tree::Kind::answers) return 0;
      return (*values)[part].items.size() > 1 && !is_simplest((*values)[part])
                 ? (*values)[part].items.size()
                 : 0;
    };
    gate::for_each_chunk(length, [&](std::size_t begin, std::size_t end) {
      if (delete_span(*values, part, begin, end)) values.emplace(gate);
    });
  }
}

void delete_answer_spans(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t answer) {
    const std::size_t part = values.parent_of(answer);
    if (part == gate::Values::none || values[part].kind != Tree::Kind::answers) return;
    if (is_simplest(values[part])) return;
    const std::size_t begin = values.position_of(answer);
    for (std::size_t end = std::min(values[part].items.size(), begin + longest_span); end > begin;
         --end) {
      if (delete_span(values, part, begin, end)) return;
    }
    delete_node_and_branch(values, part, begin);
  });
}

void delete_and_renumber(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t part) {
    const std::size_t parent = values.parent_of(part);
    if (parent == gate::Values::none || is_simplest(values[parent])) return;
    if (gate::is_sequence(values[parent])) delete_item_and_renumber(values, part);
    if (values[parent].kind == Tree::Kind::answers) delete_answer_and_renumber(values, part);
  });
  const gate::Values values(gate);
  for (std::size_t step = 0; step < values.record().steps.size(); ++step) {
    if (delete_step_and_renumber(values, step)) return;
  }
}

}  // namespace simcheck::detail::shrink::choices
