#include <algorithm>
#include <map>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/shrink/choices/edits.hpp>
#include <simcheck/shrink/choices/passes.hpp>
#include <simcheck/shrink/gate/approach.hpp>

namespace simcheck::detail::shrink::choices {
namespace {

using fields::Tree;

void reset_chunks(Tree sequence, const Replace& replace) {
  gate::for_each_chunk(
      [&] { return sequence.items.size(); },
      [&](std::size_t begin, std::size_t end) {
        const auto first = sequence.items.begin();
        if (end - begin == 1 ||
            std::all_of(first + std::ptrdiff_t(begin), first + std::ptrdiff_t(end), is_simplest)) {
          return;
        }
        Tree reset = sequence;
        for (std::size_t i = begin; i < end; ++i) {
          reset.items[i] = simplest(std::move(reset.items[i]));
        }
        if (replace(reset)) sequence = std::move(reset);
      });
}

void delete_chunks(Tree sequence, const Replace& replace) {
  gate::for_each_chunk([&] { return sequence.items.size(); },
                       [&](std::size_t begin, std::size_t end) {
                         if (sequence.items.size() - (end - begin) < sequence.low) return;
                         if (are_repeated(sequence, begin, end)) return;
                         Tree shorter = without_items(sequence, begin, end);
                         if (replace(shorter)) sequence = std::move(shorter);
                       });
}

/// Equal for parts that hold the same value, whatever their keys and bounds.
std::uint64_t hash_of(const Tree& tree) {
  std::uint64_t hash =
      base::combine(static_cast<int>(tree.kind), static_cast<std::uint64_t>(tree.number));
  if (tree.kind != Tree::Kind::integer) hash ^= base::hash_bytes(tree.text);
  for (const Tree& item : tree.items) hash = base::combine(hash, hash_of(item));
  return hash;
}

/// The sets of two or more parts that are equal and could be simpler, the outermost first.
std::vector<std::vector<std::size_t>> duplicates_in(const gate::Values& values) {
  std::map<std::uint64_t, std::size_t> by_hash;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t part = 0; part < values.size(); ++part) {
    if (values[part].kind == Tree::Kind::answers || is_simplest(values[part])) continue;
    const std::size_t group =
        by_hash.try_emplace(hash_of(values[part]), groups.size()).first->second;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(part);
  }
  std::erase_if(groups, [](const std::vector<std::size_t>& group) { return group.size() < 2; });
  return groups;
}

void simplify_copies(const gate::Values& values, const std::vector<std::size_t>& copies) {
  // The bounds that suit every copy.
  Tree tree = values[copies[0]];
  for (const std::size_t copy : copies) {
    tree.low = std::max(tree.low, values[copy].low);
    tree.high = std::min(tree.high, values[copy].high);
  }
  const Replace replace = replacing(values, copies);
  if (tree.low > tree.high || replace(simplest(tree))) return;
  if (gate::is_sequence(tree)) delete_chunks(tree, replace);
  simplify_itself(tree, replace);
}

}  // namespace

void reset_all_choices(gate::Gate& gate) {
  if (gate.size().choice_parts == 0) return;
  run::Record plain = gate.best();
  for (run::RecordedStep& step : plain.steps) step.choices.clear();
  gate.offer(plain);
  if (!gate.best().start) return;

  // Without a line of its own, the start takes the calm answers, which need not be the usual ones.
  plain = gate.best();
  plain.start->choices.clear();
  gate.offer(plain);
  plain.start.reset();
  gate.offer(plain);
}

void reset_parts(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t part) {
    const Tree& tree = values[part];
    if (tree.items.empty() || is_simplest(tree)) return;
    const Replace replace = replacing(values, {part});
    if (replace(simplest(tree)) || replace(with_simplest_leaves(tree))) return;
    if (gate::is_sequence(tree) || tree.kind == Tree::Kind::answers) reset_chunks(tree, replace);
  });
}

void simplify_parts(gate::Gate& gate) {
  std::optional<gate::Values> values(std::in_place, gate);
  for (std::size_t part = 0; part < values->size();) {
    simplify_itself((*values)[part], replacing(*values, {part}));
    // Another library's value goes down one shrink at a time, so it is taken up again.
    if (!values->outdated() || (*values)[part].kind != Tree::Kind::foreign) ++part;
    if (values->outdated()) values.emplace(gate);
  }
}

void simplify_duplicates(gate::Gate& gate) {
  std::optional<gate::Values> values(std::in_place, gate);
  std::vector<std::vector<std::size_t>> groups = duplicates_in(*values);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    simplify_copies(*values, groups[group]);
    if (values->outdated()) groups = duplicates_in(values.emplace(gate));
  }
}

void search_small_numbers(gate::Gate& gate) {
  const auto is_number = [](const Tree& tree) {
    return tree.kind == Tree::Kind::integer || tree.kind == Tree::Kind::choice;
  };
  gate::for_each_part(gate, [&](const gate::Values& values, std::size_t part) {
    if (is_number(values[part])) search_integer(values[part], replacing(values, {part}));
  });
  const gate::Values values(gate);
  for (const std::vector<std::size_t>& copies : duplicates_in(values)) {
    if (!is_number(values[copies[0]]) || values.outdated()) continue;
    search_integer(values[copies[0]], replacing(values, copies));
  }
}

}  // namespace simcheck::detail::shrink::choices
