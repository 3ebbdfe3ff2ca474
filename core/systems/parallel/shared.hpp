#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <utility>
#include <variant>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/identity.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>

// Parts of a large state that its versions, and signals, share. What is shared never changes:
// `change` first copies whatever another owner can see.
namespace simcheck {

/// A T that costs a pointer to copy. A default one holds a default T.
template <class T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T value) : box_(new Box{std::move(value)}) {}

  Shared(const Shared& other) : box_(other.box_) {
    if (box_ != nullptr) box_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Shared(Shared&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Shared() {
    if (box_ != nullptr && box_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy(box_);
  }

  const T& operator*() const {
    if (box_ != nullptr) return box_->value;
    static const T blank{};
    return blank;
  }
  const T* operator->() const { return &**this; }

  /// Good until this is next copied.
  T& change() {
    // std::shared_ptr::use_count would not order this after other threads' last reads.
    if (box_ == nullptr || box_->owners.load(std::memory_order_acquire) > 1) *this = Shared(**this);
    return box_->value;
  }

  // For field lists.

  [[nodiscard]] Value to_value() const { return simcheck::to_value(**this); }
  void from_value(const Value& value) { simcheck::from_value(value, change()); }
  void identify(auto& sink) const { detail::fields::identify(sink, **this); }

 private:
  struct Box {
    T value;
    std::atomic<std::size_t> owners = 1;
  };

  /// Out of line, or g++ 12 takes the count of owners for a use after free.
  [[gnu::noinline]] static void destroy(Box* box) { delete box; }

  Box* box_ = nullptr;
};

/// A vector that costs a pointer to copy. It is a tree, so changing one item of a copy copies only
/// the path to it. Items that were never changed take no memory.
template <class T>
class SharedVector {
 public:
  using value_type = T;
  class const_iterator;

  SharedVector() = default;

  /// Of default items.
  explicit SharedVector(std::size_t size) : size_(size) {
    while (!has_room_for(size)) shift_ += bits;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const_iterator begin() const { return {this, 0}; }
  [[nodiscard]] const_iterator end() const { return {this, size_}; }

  /// These two throw std::out_of_range past the end.
  const T& operator[](std::size_t index) const {
    require(index);
    const Node* node = &*root_;
    for (unsigned shift = shift_; shift > 0; shift -= bits) {
      const auto* branch = std::get_if<Branch>(&node->parts);
      if (branch == nullptr) break;
      node = &*(*branch)[(index >> shift) % width];
    }
    if (const auto* leaf = std::get_if<Leaf>(&node->parts)) return (*leaf)[index % width];
    static const T blank{};
    return blank;
  }

  /// Good until this vector is next copied.
  T& change(std::size_t index) {
    require(index);
    Shared<Node>* node = &root_;
    for (unsigned shift = shift_; shift > 0; shift -= bits) {
      node = &change_as<Branch>(*node)[(index >> shift) % width];
    }
    return change_as<Leaf>(*node)[index % width];
  }

  void push_back(T item) {
    if (!has_room_for(size_ + 1)) {
      Shared<Node> old_root = std::exchange(root_, {});
      change_as<Branch>(root_)[0] = std::move(old_root);
      shift_ += bits;
    }
    change(size_++) = std::move(item);
  }

  void pop_back() {
    change(size_ - 1) = T{};
    --size_;
  }

  void clear() { *this = {}; }

  class const_iterator {
   public:
    using value_type = T;
    using difference_type = std::ptrdiff_t;

    const_iterator() = default;
    const_iterator(const SharedVector* vector, std::size_t index)
        : vector_(vector), index_(index) {}

    const T& operator*() const { return (*vector_)[index_]; }
    const_iterator& operator++() {
      ++index_;
      return *this;
    }
    const_iterator operator++(int) { return {vector_, index_++}; }
    bool operator==(const const_iterator&) const = default;

   private:
    const SharedVector* vector_ = nullptr;
    std::size_t index_ = 0;
  };

 private:
  static constexpr unsigned bits = 3;
  static constexpr std::size_t width = std::size_t{1} << bits;

  struct Node;
  using Branch = std::array<Shared<Node>, width>;
  using Leaf = std::array<T, width>;

  struct Node {
    std::variant<std::monostate, Branch, Leaf> parts;  // The first, if all beneath are defaults.
  };

  template <class Parts>
  static Parts& change_as(Shared<Node>& node) {
    auto& parts = node.change().parts;
    return parts.index() == 0 ? parts.template emplace<Parts>() : std::get<Parts>(parts);
  }

  [[nodiscard]] bool has_room_for(std::size_t size) const {
    return size == 0 || ((size - 1) >> shift_) < width;
  }

  void require(std::size_t index) const {
    if (index >= size_) throw std::out_of_range("an index is past the end of a SharedVector");
  }

  Shared<Node> root_;
  std::size_t size_ = 0;
  unsigned shift_ = 0;  // The bits of an index that the levels beneath the root use.
};

}  // namespace simcheck
