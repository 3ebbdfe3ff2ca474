#pragma once

namespace simcheck::detail::tasks {

template <class T, class Tag>
class List;

/// An element's place in a list. It leaves the list when it is destroyed, so a frame can be
/// destroyed wherever it waits. An element with several places tells them apart by `Tag`.
template <class Tag = void>
class Link {
 public:
  Link() = default;
  Link(Link&& /*unlinked*/) noexcept {}
  ~Link() { unlink(); }

  [[nodiscard]] bool linked() const { return next_ != this; }

  void unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

 private:
  template <class, class>
  friend class List;

  Link* previous_ = this;
  Link* next_ = this;
};

/// A list of elements that derive from `Link<Tag>`. It owns none of them and never allocates.
template <class T, class Tag = void>
class List {
 public:
  struct Iterator {
    Link<Tag>* link;

    T& operator*() const { return static_cast<T&>(*link); }
    void operator++() { link = link->next_; }
    bool operator==(const Iterator&) const = default;
  };

  List() = default;
  List(const List&) = delete;
  List& operator=(const List&) = delete;
  ~List() { clear(); }

  [[nodiscard]] bool empty() const { return !ends_.linked(); }
  [[nodiscard]] T& front() const { return static_cast<T&>(*ends_.next_); }
  [[nodiscard]] T& back() const { return static_cast<T&>(*ends_.previous_); }
  [[nodiscard]] Iterator begin() const { return {ends_.next_}; }
  [[nodiscard]] Iterator end() const { return {ends_.next_->previous_}; }

  /// Takes the element from wherever it was.
  void move_to_back(Link<Tag>& element) {
    element.unlink();
    element.previous_ = ends_.previous_;
    element.next_ = &ends_;
    ends_.previous_->next_ = &element;
    ends_.previous_ = &element;
  }

  void clear() {
    while (!empty()) ends_.next_->unlink();
  }

 private:
  Link<Tag> ends_;
};

}  // namespace simcheck::detail::tasks
