#pragma once

#include <simcheck/core/systems/cluster/context.hpp>
#include <simcheck/core/systems/cluster/system.hpp>

// Calling a node's handlers, each of which is optional. A node that is a variant is called as the
// kind that it holds.
namespace simcheck::detail::cluster {

/// Throws, to say that a node has no handler for what has come to it.
[[noreturn]] void refuse_event(NodeId node, const char* handler, Word event);
/// Throws, to say that a property has asked for a node beyond the last of `count`.
[[noreturn]] void refuse_node(NodeId node, std::uint32_t count);
/// The same for a message that was sent to such a node.
[[noreturn]] void refuse_receiver(NodeId from, NodeId to, Word message, std::uint32_t count);
/// Tells the step in progress, if there is one.
void note_clock_read();
/// Says that a system waits for a `stabilise` that its plan does not have. If the system's own
/// default has none either, that is taken for an oversight, and no search can pass.
void note_never_stable(Check& check, bool by_default);

template <class Node, class System>
void call_on_start(Node& any, Context<System>& context) {
  visit_held(any, [&]<class Kind>(Kind& node) {
    if constexpr (requires { &Kind::on_start; } || requires { node.on_start(context); }) {
      node.on_start(context);
    }
  });
}

template <class Node, class System>
void call_on_stop(Node& any, Context<System>& context) {
  visit_held(any, [&]<class Kind>(Kind& node) {
    if constexpr (requires { &Kind::on_stop; } || requires { node.on_stop(context); }) {
      node.on_stop(context);
    }
  });
}

/// A handler for the whole variant comes before one for the kind that it holds.
template <class Node, class System, class Message>
void call_on_message(Node& any, Context<System>& context, NodeId from, Message& whole) {
  visit_held(any, [&](auto& node) {
    if constexpr (requires { node.on_message(context, from, whole); }) {
      node.on_message(context, from, whole);
    } else {
      visit_held(whole, [&]([[maybe_unused]] auto& message) {
        if constexpr (requires { node.on_message(context, from, message); }) {
          node.on_message(context, from, message);
        } else {
          refuse_event(context.self(), "on_message", message_name(whole));
        }
      });
    }
  });
}

template <class Node, class System>
void call_on_timer(Node& any, Context<System>& context, Word timer) {
  visit_held(any, [&](auto& node) {
    if constexpr (requires { node.on_timer(context, timer); }) {
      node.on_timer(context, timer);
    } else {
      refuse_event(context.self(), "on_timer", timer);
    }
  });
}

template <class Node, class System>
void call_on_disk(Node& any, Context<System>& context, Word name, DiskCompletion completion) {
  visit_held(any, [&](auto& node) {
    if constexpr (requires { node.on_disk(context, name, completion); }) {
      node.on_disk(context, name, completion);
    } else {
      refuse_event(context.self(), "on_disk", name);
    }
  });
}

}  // namespace simcheck::detail::cluster
