#include <algorithm>
#include <numeric>

#include <simcheck/shrink/choices/edits.hpp>
#include <simcheck/shrink/choices/passes.hpp>
#include <simcheck/shrink/gate/approach.hpp>

namespace simcheck::detail::shrink::choices {
namespace {

using fields::Tree;

bool is_item(const gate::Values& values, std::size_t part) {
  const std::size_t parent = values.parent_of(part);
  return parent != gate::Values::none && gate::is_sequence(values[parent]);
}

/// The earlier numbers that may say how long a list is: those within one of its length.
std::vector<std::size_t> counts_of(const gate::Values& values, std::size_t list) {
  constexpr std::size_t most_counts = 3;  // Two sides of a matrix, and one coincidence.
  const base::Int128 length = values[list].items.size();
  std::vector<std::size_t> counts;
  for (std::size_t part = list; part-- > 0 && counts.size() < most_counts;) {
    const Tree& tree = values[part];
    if (tree.kind != Tree::Kind::integer || is_item(values, part)) continue;
    if (tree.number >= length - 1 && tree.number <= length + 1) counts.push_back(part);
  }
  return counts;
}

/// Deletes the items from this list, and with `in_parallel` from each later one of its length too,
/// such as the other rows of a matrix. `count` falls with them, unless it is `none`.
bool offer_deletion(const gate::Values& values, std::size_t list, std::size_t begin,
                    std::size_t end, std::size_t count, bool in_parallel) {
  gate::Draft draft(values);
  if (count != gate::Values::none) {
    if (values[count].number - (end - begin) < values[count].low) return false;
    draft[count].number -= end - begin;
  }
  std::vector<std::size_t> lists;
  for (std::size_t part = list; part < (in_parallel ? values.size() : list + 1); ++part) {
    if (gate::is_sequence(values[part]) && values[part].items.size() == values[list].items.size()) {
      lists.push_back(part);
    }
  }
  if (in_parallel && lists.size() == 1) return false;
  for (std::size_t i = lists.size(); i-- > 0;) {
    Tree& sequence = draft[lists[i]];
    sequence = without_items(std::move(sequence), begin, end);
  }
  return draft.offer();
}

bool delete_chunk(const gate::Values& values, std::size_t list, std::size_t begin,
                  std::size_t end) {
  const Tree& tree = values[list];
  if (are_repeated(tree, begin, end)) return false;
  const bool may_shorten = tree.items.size() - (end - begin) >= tree.low;
  if (may_shorten && offer_deletion(values, list, begin, end, gate::Values::none, false))
    return true;
  // A plan's `validate` may tie lengths together, though their bounds do not show it.
  if (may_shorten && !values.in_plan(list) && end - begin > 1) return false;
  if (may_shorten && offer_deletion(values, list, begin, end, gate::Values::none, true))
    return true;
  return std::ranges::any_of(counts_of(values, list), [&](std::size_t count) {
    return offer_deletion(values, list, begin, end, count, false) ||
           offer_deletion(values, list, begin, end, count, true);
  });
}

/// Moves the last `count` items of one list to the front of a later one.
bool offer_move(const gate::Values& values, std::size_t from, std::size_t to, std::size_t count) {
  const std::vector<Tree>& items = values[from].items;
  if (values[to].items.size() + count > values[to].high) return false;
  gate::Draft draft(values);
  std::vector<Tree>& longer = draft[to].items;
  longer.insert(longer.begin(), items.end() - std::ptrdiff_t(count), items.end());
  draft[from].items.resize(items.size() - count);
  if (count == items.size() && is_item(values, from)) {
    gate::Draft joined = draft;
    Tree& outer = joined[values.parent_of(from)];
    outer = without_items(std::move(outer), values.position_of(from), values.position_of(from) + 1);
    if (joined.offer()) return true;
  }
  return items.size() - count >= values[from].low && draft.offer();
}

/// A generator reads nil as its simplest value, whatever its type. Without that a subtree could not
/// move to a depth at which the generator makes its leaves in another way.
Tree with_simplest_parts_blank(Tree tree) {
  for (Tree& item : tree.items) {
    if (tree.kind != Tree::Kind::object && tree.kind != Tree::Kind::tuple) {
      item = with_simplest_parts_blank(std::move(item));
    } else {
      item = is_simplest(item) ? Tree{.key = item.key} : with_simplest_parts_blank(std::move(item));
    }
  }
  return tree;
}

Tree movable(const gate::Values& values, std::size_t part) {
  return values.in_plan(part) ? values[part] : with_simplest_parts_blank(values[part]);
}

bool can_lose(const gate::Values& values, std::size_t item, std::size_t count) {
  const Tree& list = values[values.parent_of(item)];
  return list.items.size() >= list.low + count;
}

}  // namespace

void delete_items(gate::Gate& gate) {
  std::optional<gate::Values> values(std::in_place, gate);
  for (std::size_t part = 0; part < values->size(); ++part) {
    const auto length = [&]() -> std::size_t {
      return part < values->size() && gate::is_sequence((*values)[part])
                 ? (*values)[part].items.size()
                 : 0;
    };
    gate::for_each_chunk(length, [&](std::size_t begin, std::size_t end) {
      if (delete_chunk(*values, part, begin, end)) values.emplace(gate);
    });
    const bool is_present = part < values->size() && (*values)[part].kind == Tree::Kind::nullable &&
                            !(*values)[part].items.empty();
    if (is_present && replacing(*values, {part})(simplest((*values)[part]))) values.emplace(gate);
  }
}

void replace_by_descendants(gate::Gate& gate) {
  std::optional<gate::Values> values(std::in_place, gate);
  for (std::size_t part = 0; part < values->size(); ++part) {
    for (std::size_t inner = part + 1; part < values->size() && inner < values->end_of(part);) {
      if (!gate::are_alike((*values)[part], (*values)[inner])) {
        ++inner;
      } else if (gate::Draft(*values).replace(part, movable(*values, inner)).offer()) {
        values.emplace(gate);
        inner = part + 1;
      } else {
        // In a small tree a grandchild may do where the child between them does not.
        const bool small = values->end_of(part) - part <= most_partners * most_partners / 2;
        inner = small ? inner + 1 : values->end_of(inner);
      }
    }
  }
}

void sort_items(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t part) {
    const Tree& list = values[part];
    if (!gate::is_sequence(list)) return;
    std::vector<std::pair<gate::Ranks, std::size_t>> order;
    order.reserve(list.items.size());
    for (const Tree& item : list.items) order.emplace_back(gate::ranks_of(item), order.size());
    if (std::ranges::is_sorted(order)) return;
    std::ranges::sort(order);
    Tree sorted = list;
    for (std::size_t i = 0; i < order.size(); ++i) sorted.items[i] = list.items[order[i].second];
    replacing(values, {part})(sorted);
  });
}

void join_lists(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t part) {
    const Tree& list = values[part];
    if (!gate::is_sequence(list) || list.items.empty()) return;
    const auto is_alike = [&](std::size_t other) { return gate::are_alike(list, values[other]); };
    for (const std::size_t other : partners_of(values, part, is_alike)) {
      if (offer_move(values, part, other, list.items.size()) || offer_move(values, part, other, 1))
        return;
    }
  });
}

void delete_item_pairs(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t first) {
    if (!is_item(values, first) || !can_lose(values, first, 1)) return;
    const auto can_go_too = [&](std::size_t other) {
      const bool same_list = values.parent_of(other) == values.parent_of(first);
      return is_item(values, other) && can_lose(values, other, same_list ? 2 : 1);
    };
    for (const std::size_t second : partners_of(values, first, can_go_too)) {
      gate::Draft draft(values);
      for (const std::size_t item : {second, first}) {
        Tree& list = draft[values.parent_of(item)];
        list =
            without_items(std::move(list), values.position_of(item), values.position_of(item) + 1);
      }
      if (draft.offer()) return;
    }
  });
}

void swap_parts(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t part) {
    if (is_simplest(values[part])) return;
    const gate::Ranks ranks = gate::ranks_of(values[part]);
    const auto is_simpler = [&](std::size_t other) {
      return gate::are_alike(values[part], values[other]) && gate::ranks_of(values[other]) < ranks;
    };
    for (const std::size_t other : partners_of(values, part, is_simpler)) {
      if (gate::Draft(values)
              .replace(other, movable(values, part))
              .replace(part, movable(values, other))
              .offer())
        return;
    }
  });
}

void rotate_subtrees(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t first) {
    const Tree& tree = values[first];
    const bool is_branch = tree.kind == Tree::Kind::nullable || tree.kind == Tree::Kind::variant;
    if (!is_branch || is_simplest(tree)) return;
    const auto is_alike = [&](std::size_t other) { return gate::are_alike(tree, values[other]); };
    const auto offer_cycle = [&](std::size_t second, std::size_t third) {
      if (gate::ranks_of(values[third]) >= gate::ranks_of(tree)) return false;
      return gate::Draft(values)
          .replace(first, movable(values, third))
          .replace(second, movable(values, first))
          .replace(third, movable(values, second))
          .offer();
    };
    for (const std::size_t one : partners_of(values, first, is_alike)) {
      for (const std::size_t other : partners_of(values, one, is_alike)) {
        if (offer_cycle(one, other) || offer_cycle(other, one)) return;
      }
    }
  });
}

}  // namespace simcheck::detail::shrink::choices
