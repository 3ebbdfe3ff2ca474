#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/step.hpp>

// A hook is an optional member that simcheck calls if a user's class has it. This is the one list
// of their names, for plain models, clusters, tasks and universes.
//
// A hook with a wrong signature would be passed over, and its properties with it. So each kind of
// system says which calls it makes:
//
//     checked_hooks<Program, Call<hook::check, Check&>, Call<hook::done>>()
//
// If the class has a member with the name of any hook that takes a Check or a Step, and none of
// those calls reaches it, that is a compile error which gives the right signature.
namespace simcheck::detail::model {

/// One way in which a hook is called.
template <class HookName, class... Arguments>
struct Call {
  using Hook = HookName;

  template <class T>
  static constexpr bool reaches = Hook::template is_callable<T, Arguments...>;

  template <class Parameter>
  static constexpr bool passes = (std::same_as<Arguments, Parameter&> || ...);
};

// No trait can ask about a private member, or about a signature that is not known. But the compiler
// tries to convert the arguments of a call before it asks whether the member may be called. So a
// member is "called", in an unevaluated expression, with a Probe in each place in turn. The Probe
// converts to nothing, and sets off the error if it is asked to become a Check or a Step. It stands
// in braces, so that no member template deduces it and is instantiated with it.

template <class Parameter, class Class>
concept Names = std::same_as<std::remove_cv_t<std::remove_pointer_t<Parameter>>, Class>;

/// Sets off the hook's error if `Parameter` is one of the `Suspects`. It is never true.
template <class Hook, class T, class Parameter, class... Suspects>
constexpr bool refuse_if_suspect() {
  if constexpr ((Names<Parameter, Suspects> || ...)) static_cast<void>(&Hook::template refuse<T>);
  return false;
}

template <class Hook, class T, class... Suspects>
struct Probe {
  template <class Parameter>
    requires(refuse_if_suspect<Hook, T, Parameter, Suspects...>())
  operator Parameter&() const;
};

/// Stands for the other arguments of such a call.
struct AnyArgument {
  template <class Parameter>
  operator Parameter&() const;
};

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a name, not an expression.
#define SIMCHECK_DETAIL_HOOK(name, signatures)                                             \
  struct name##_hook {                                                                     \
    static constexpr std::string_view spelling = #name;                                    \
                                                                                           \
    template <class T, class... Arguments>                                                 \
    static constexpr bool is_callable =                                                    \
        requires(T& object) { object.name(std::declval<Arguments>()...); };                \
                                                                                           \
    template <class T, class Probe, class Any = ::simcheck::detail::model::AnyArgument>    \
    static constexpr bool accepts =                                                        \
        requires(T& it, Probe& p) { it.name({p}); } ||                                     \
        requires(T& it, Probe& p, Any& a) { it.name({p}, a); } ||                          \
        requires(T& it, Probe& p, Any& a) { it.name(a, {p}); } ||                          \
        requires(T& it, Probe& p, Any& a) { it.name({p}, a, a); } ||                       \
        requires(T& it, Probe& p, Any& a) { it.name(a, {p}, a); } ||                       \
        requires(T& it, Probe& p, Any& a) { it.name(a, a, {p}); } ||                       \
        requires(T& it, Probe& p, Any& a) { it.name({p}, a, a, a); } ||                    \
        requires(T& it, Probe& p, Any& a) { it.name(a, a, a, {p}); };                      \
                                                                                           \
    template <class T>                                                                     \
    static void refuse() {                                                                 \
      static_assert(sizeof(T) == 0,                                                        \
                    "simcheck: the member `" #name                                         \
                    "` takes a Check or a Step, and would never be called. Rename it, or " \
                    "make it public with this signature: " signatures);                    \
    }                                                                                      \
  };                                                                                       \
  using name = name##_hook
// NOLINTEND(bugprone-macro-parentheses)

namespace hook {

SIMCHECK_DETAIL_HOOK(declare, "`void declare(simcheck::Check&) const`");
SIMCHECK_DETAIL_HOOK(start,
                     "`void start(simcheck::Step&)` in a plain model; a cluster's nodes have "
                     "`on_start`, a program of tasks has `main`, and a universe's takes a Genesis");
SIMCHECK_DETAIL_HOOK(watch,
                     "`void watch(const simcheck::Cluster<System>&, simcheck::NodeId, "
                     "simcheck::Step&)`, which only a cluster's system has");
SIMCHECK_DETAIL_HOOK(check,
                     "`void check(simcheck::Check&) const`, or in a cluster's system `void "
                     "check(const simcheck::Cluster<System>&, simcheck::Check&) const`; a universe "
                     "has none");
SIMCHECK_DETAIL_HOOK(finish,
                     "`void finish(simcheck::Check&)`, or in a cluster's system `void finish(const "
                     "simcheck::Cluster<System>&, simcheck::Check&)`, or in a universe `void "
                     "finish(const simcheck::Census<U>&, simcheck::Check&) const`");
SIMCHECK_DETAIL_HOOK(done, "`bool done() const`");
SIMCHECK_DETAIL_HOOK(settled,
                     "`bool settled(const simcheck::Cluster<System>&) const`, which only a "
                     "cluster's system has");
SIMCHECK_DETAIL_HOOK(validate, "`static std::string validate(const Plan&)`");
SIMCHECK_DETAIL_HOOK(drop_script, "`static void drop_script(Plan&)`");
SIMCHECK_DETAIL_HOOK(calm, "`std::optional<simcheck::Action> calm() const`");
SIMCHECK_DETAIL_HOOK(draw, "`std::optional<simcheck::Action> draw(simcheck::Scheduler&) const`");
SIMCHECK_DETAIL_HOOK(now, "`simcheck::Instant now() const`");
SIMCHECK_DETAIL_HOOK(timing, "`simcheck::Timing timing() const`");
SIMCHECK_DETAIL_HOOK(max_steps, "`std::uint64_t max_steps() const`");
SIMCHECK_DETAIL_HOOK(observe, "`auto observe() const`");
SIMCHECK_DETAIL_HOOK(abstract_state,
                     "`std::uint64_t abstract_state() const`, which in a cluster's system takes "
                     "the cluster");
SIMCHECK_DETAIL_HOOK(catalogue, "`void catalogue(simcheck::Catalogue&) const`");
SIMCHECK_DETAIL_HOOK(within_search_bounds,
                     "`bool within_search_bounds() const`, which in a cluster's system takes the "
                     "cluster");

}  // namespace hook

/// Refuses a member of `T` with this hook's name that takes a Check or a Step, unless one of the
/// calls reaches a member of that name. Returns whether one does.
template <class Hook, class T, class... Calls>
constexpr bool checked_hook() {
  constexpr bool called =
      ((std::same_as<typename Calls::Hook, Hook> && Calls::template reaches<T>) || ...);
  constexpr auto is_passed = []<class Parameter>() {
    return ((std::same_as<typename Calls::Hook, Hook> && Calls::template passes<Parameter>) || ...);
  };
  // In braces, a Probe is also tried on the constructors, which take a Judgement and a StepContext.
  if constexpr (called && is_passed.template operator()<Check>()) {
    // An overload that also takes a Check is most likely a helper which the hook itself calls.
    static_cast<void>(Hook::template accepts<T, Probe<Hook, T, Step, StepContext>>);
  } else if constexpr (!called || !is_passed.template operator()<Step>()) {
    static_cast<void>(
        Hook::template accepts<T, Probe<Hook, T, Check, Step, Judgement, StepContext>>);
  }
  return called;
}

template <class... Hooks>
struct HookList {
  template <class T, class... Calls>
  static std::vector<std::string> checked() {
    std::vector<std::string> found;
    ((std::bool_constant<checked_hook<Hooks, T, Calls...>()>::value
          ? void(found.emplace_back(Hooks::spelling))
          : void()),
     ...);
    return found;
  }
};

/// Checks every hook's name in `T`, and returns the names of those that the calls reach.
template <class T, class... Calls>
std::vector<std::string> checked_hooks() {
  using namespace hook;
  return HookList<declare, start, watch, hook::check, finish, done, settled, validate,
                  hook::drop_script, calm, draw, now, timing, max_steps, observe, abstract_state,
                  catalogue, within_search_bounds>::template checked<T, Calls...>();
}

}  // namespace simcheck::detail::model
