#pragma once

#include <optional>
#include <string>
#include <vector>

#include <simcheck/properties/history/semantics.hpp>
#include <simcheck/properties/history/specs/sweeps.hpp>

namespace simcheck {
namespace spec {

/// A first-in, first-out queue.
template <class T>
struct Queue {
  struct Input {
    std::optional<T> enqueued;  // None for a dequeue.
    SIMCHECK_FIELDS(enqueued)
  };

  /// What a dequeue took. Nothing if the queue was empty, and for an enqueue.
  using Output = std::optional<T>;

  static Input enqueue(T element) { return {Output(std::in_place, std::move(element))}; }
  static Input dequeue() { return {}; }

  Output apply(const Input& input) {
    if (input.enqueued) elements.push_back(*input.enqueued);
    if (input.enqueued || elements.empty()) return std::nullopt;
    Output head(std::in_place, std::move(elements.front()));
    elements.erase(elements.begin());
    return head;
  }

  static std::string describe(const Input& input) {
    return input.enqueued ? "enqueue " + detail::history::text_of(*input.enqueued) : "dequeue";
  }

  static std::string describe(const Input& input, const Output& output) {
    if (output) return detail::history::text_of(*output);
    return input.enqueued ? "ok" : "empty";
  }

  std::vector<T> elements;
  SIMCHECK_FIELDS(elements)
};

}  // namespace spec

template <class T>
struct detail::history::Shortcuts<spec::Queue<T>> {
  using Spec = spec::Queue<T>;

  static std::optional<Semantics::Shortcut> decide(const Spec& initial,
                                                   std::span<const Operation<Spec>> operations,
                                                   std::span<const Call> calls) {
    if (!initial.elements.empty()) return std::nullopt;
    std::vector<QueueCall> hashed;
    for (const Call& call : calls) {
      const Operation<Spec>& operation = operations[call.id];
      const std::optional<T> taken = operation.output.value_or(std::nullopt);
      const std::optional<T>& put = operation.input.enqueued;
      if (put && taken) return std::nullopt;
      hashed.push_back({call, put.has_value(), operation.output.has_value(), std::nullopt});
      if (put || taken) hashed.back().element = fields::fingerprint(put ? put : taken);
    }
    return sweep_queue(std::move(hashed));
  }
};

}  // namespace simcheck
