#include <algorithm>
#include <numeric>

#include <simcheck/properties/explore/reduction/canonical_form.hpp>

namespace simcheck::detail::explore::reduction {
namespace {

/// Past this many orders the least so far is used. Permutations of the state may then be counted
/// apart, which costs time and loses nothing.
constexpr int max_arrangements = 720;

void append_number(std::string& text, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) text += static_cast<char>(number | 0x80);
  text += static_cast<char>(number);
}

}  // namespace

std::uint64_t CanonicalForm::settle(const explorable::TokenStream& stream) {
  tokens_ = stream.tokens();
  tokens_.push_back({explorable::TokenStream::Kind::next});
  find_nodes();

  sort_by_role();
  find_twins();
  return least_hash();
}

void CanonicalForm::find_nodes() {
  ids_.clear();
  for (Token& token : tokens_) {
    if (token.kind != explorable::TokenStream::Kind::node) continue;
    auto known = std::ranges::find(ids_, token.value);
    if (known == ids_.end()) known = ids_.insert(known, token.value);
    token.value = static_cast<std::uint64_t>(known - ids_.begin());
  }
}

void CanonicalForm::sort_by_role() {
  labels_.assign(ids_.size(), 0);
  roles_.clear();
  for (std::uint64_t& label : labels_) {
    label = 1;
    roles_.push_back(hash());
    label = 0;
  }
  order_.resize(ids_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [this](std::size_t node) { return roles_[node]; });
  ties_.clear();
  for (std::size_t end = 1; end <= order_.size(); ++end) {
    if (end == order_.size() || roles_[order_[end]] != roles_[order_[end - 1]])
      ties_.push_back(end);
  }
}

/// Brings twins together in `order_`.
void CanonicalForm::find_twins() {
  std::iota(labels_.begin(), labels_.end(), 0);
  const std::uint64_t unswapped = ties_.size() < order_.size() ? hash() : 0;
  const auto are_twins = [&](std::size_t left, std::size_t right) {
    std::swap(labels_[left], labels_[right]);
    const bool same = hash() == unswapped;
    std::swap(labels_[left], labels_[right]);
    return same;
  };
  arrangement_.clear();
  for (const std::size_t end : ties_) {
    while (arrangement_.size() < end) {
      const std::size_t first = arrangement_.size();
      arrangement_.push_back(first);
      for (std::size_t other = first + 1; other < end; ++other) {
        if (!are_twins(order_[first], order_[other])) continue;
        std::swap(order_[other], order_[arrangement_.size()]);
        arrangement_.push_back(first);
      }
    }
  }
}

std::uint64_t CanonicalForm::least_hash() {
  label_by_arrangement();
  std::uint64_t least = hash();
  best_labels_ = labels_;
  for (int tried = 1; tried < max_arrangements && next_arrangement(); ++tried) {
    label_by_arrangement();
    if (const std::uint64_t candidate = hash(); candidate < least) {
      least = candidate;
      best_labels_ = labels_;
    }
  }
  labels_ = best_labels_;
  return least;
}

void CanonicalForm::label_by_arrangement() {
  placed_.assign(order_.size(), 0);
  for (std::size_t place = 0; place < order_.size(); ++place) {
    const std::size_t first = arrangement_[place];
    labels_[order_[first + placed_[first]++]] = place;
  }
}

bool CanonicalForm::next_arrangement() {
  std::size_t start = 0;
  for (const std::size_t end : ties_) {
    if (std::next_permutation(arrangement_.data() + start, arrangement_.data() + end)) return true;
    start = end;
  }
  return false;
}

std::uint64_t CanonicalForm::hash() const {
  const Token* token = tokens_.data();
  return hash_item(token);
}

std::uint64_t CanonicalForm::hash_item(const Token*& token) const {
  std::uint64_t hash = 0;
  for (; token->kind != explorable::TokenStream::Kind::next; ++token) {
    std::uint64_t word = token->value;
    if (token->kind == explorable::TokenStream::Kind::node) {
      word = labels_[word];
    } else if (token->kind == explorable::TokenStream::Kind::open) {
      for (++token; token->kind != explorable::TokenStream::Kind::close; ++token)
        word += hash_item(token);
    }
    hash = base::combine(hash, word);
  }
  return base::scramble(hash + base::golden_gamma);
}

std::string CanonicalForm::identity() const {
  const Token* token = tokens_.data();
  return spell_item(token);
}

std::string CanonicalForm::spell_item(const Token*& token) const {
  std::string text;
  for (; token->kind != explorable::TokenStream::Kind::next; ++token) {
    if (token->kind != explorable::TokenStream::Kind::open) {
      append_number(text, token->kind == explorable::TokenStream::Kind::node ? labels_[token->value]
                                                                             : token->value);
      continue;
    }
    std::vector<std::string> items;
    for (++token; token->kind != explorable::TokenStream::Kind::close; ++token)
      items.push_back(spell_item(token));
    std::ranges::sort(items);
    append_number(text, items.size());
    for (const std::string& item : items) text += item;
  }
  return text;
}

}  // namespace simcheck::detail::explore::reduction
