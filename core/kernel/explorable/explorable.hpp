#pragma once

#include <array>
#include <cstring>
#include <memory>

#include <simcheck/core/kernel/explorable/catalogue.hpp>
#include <simcheck/core/kernel/explorable/stepper.hpp>
#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/kernel/model/ending.hpp>

// What the model checker needs of a model's C++ type. Every registered model compiles this, so it
// holds one step and no search; the searches are in properties/explore.
//
// `describe_explorable<M>` gives an `Explorable`, whose functions stand for the model's optional
// members, and make its `Stepper`s. A stepper goes to any packed state and tries actions from
// there. `WholeStepper` does that for any model with a field list, and a kind of model may bring a
// faster one.
//
// A stepper shows a state in three ways: as a 64-bit fingerprint; as exact bytes, through an
// `IdentityWriter`; and as a `TokenStream`, in which node ids are marked so that they can be
// permuted. A `Catalogue` lists all of a model's actions, for partial-order reduction.
namespace simcheck::detail::explorable {

template <class M>
concept HasBounds = requires(const M& model) { model.within_search_bounds(); };

/// Keeps a state as the model's packed fields, and unpacks it for each step.
template <class M>
class WholeStepper final : public Stepper {
 public:
  explicit WholeStepper(const StepperSetup& setup)
      : type_(setup.type),
        instance_(static_cast<model::TypedInstance<M>*>(setup.instance)),
        absolute_time_(setup.absolute_time) {}

  void pack(fields::Packer& packer) const override {
    if constexpr (model::SavesText<M>) {
      packer.text(model().save());
    } else {
      fields::pack(packer, model());
    }
  }

  void identify(IdentityWriter& writer) const override { feed(writer); }
  void tokenise(TokenStream& tokens) const override { feed(tokens); }

  [[nodiscard]] std::uint64_t fingerprint() const override {
    std::uint64_t hash = 0;
    if constexpr (is_plain && model::ListsState<M>) {
      hash = fields::fingerprint_in_pairs(model(), frame());
    } else {
      hash = instance_->fingerprint(frame());
    }
    if constexpr (model::HasClock<M>) {
      if (absolute_time_) hash = base::scramble(hash + time());
    }
    return never_unchanged(hash);
  }

  void enter(fields::Unpacker& unpacker) override {
    if constexpr (is_plain) {
      enter_plain(unpacker);
    } else {
      entered_ = unpacker.position();
      unpack(unpacker);
    }
  }

  Outlook survey(Actions& enabled) override {
    model().actions(enabled);
    // Without `calm`, one ordinary action settles it, and the first nearly always is one.
    const bool goes_on = !model::HasCalm<M> && !enabled.empty() && !enabled[0].fault;
    Outlook outlook{.idle = !goes_on && model::is_idle(*type_, *instance_, enabled),
                    .asynchronous = frame().ignored};
    if constexpr (HasBounds<M>) outlook.within_bounds = model().within_search_bounds();
    return outlook;
  }

  void rewind() override {
    if constexpr (is_plain) {
      std::memcpy(static_cast<void*>(&model()), image_.data(), sizeof(M));
    } else if (moved_on_) {
      fields::Unpacker unpacker(entered_);
      unpack(unpacker);
    }
    moved_on_ = true;  // The caller is about to change it.
  }

  std::uint64_t try_step(const Action& action, Step& step) override {
    if constexpr (is_plain) {
      return try_plain_step(action, step);
    } else {
      rewind();
      model().apply(action, step);
      return checked(step);
    }
  }

 private:
  /// Small enough that copying its bytes beats unpacking its fields.
  static constexpr bool is_plain = std::is_trivially_copyable_v<M> && sizeof(M) <= 4096;

  [[nodiscard]] M& model() const { return instance_->model(); }
  [[nodiscard]] fields::TimeFrame frame() const { return model::time_frame_of(model()); }

  // A step of a plain model takes some tens of nanoseconds, of which calls would be a good part.

  [[gnu::flatten]] void enter_plain(fields::Unpacker& unpacker) {
    fields::Unpacker own = unpacker;  // No store to the model can alias this one.
    unpack(own);
    unpacker = own;
    std::memcpy(image_.data(), &model(), sizeof(M));
  }

  [[gnu::flatten]] std::uint64_t try_plain_step(const Action& action, Step& step) {
    rewind();
    model().apply(action, step);
    if (std::memcmp(image_.data(), &model(), sizeof(M)) == 0) return unchanged;  // NOLINT
    return checked(step);
  }

  std::uint64_t checked(Step& step) {
    if (!step.failed()) model::check_model(model(), step);
    return fingerprint();
  }

  /// Instants count from now, so adding this makes them absolute.
  [[nodiscard]] std::uint64_t time() const {
    const fields::TimeFrame now = frame();
    return now.ignored ? 0 : static_cast<std::uint64_t>(now.origin.ticks);
  }

  template <class Sink>
  void feed(Sink& sink) const {
    sink.restart(frame());
    if constexpr (model::ListsState<M>) {
      fields::identify(sink, model());
    } else {
      fields::identify(sink, model().save());
    }
    if (absolute_time_) sink.word(time());
  }

  void unpack(fields::Unpacker& unpacker) {
    if constexpr (model::SavesText<M>) {
      model().load(std::string(unpacker.text()));
    } else {
      fields::unpack(unpacker, model());
    }
    moved_on_ = false;
  }

  const model::ModelType* type_;
  model::TypedInstance<M>* instance_;
  bool absolute_time_;
  const std::uint8_t* entered_ = nullptr;
  bool moved_on_ = false;
  alignas(M) std::array<std::byte, is_plain ? sizeof(M) : 1> image_{};
};

/// Each function takes an instance of the model that it was made for.
struct Explorable {
  using CreateStepper = std::unique_ptr<Stepper> (*)(const StepperSetup&);

  /// Null if the model saves no state, so that it can only be run again.
  CreateStepper create_stepper = nullptr;

  // Each of these is null if the model has none.
  CreateStepper create_own_stepper = nullptr;
  void (*catalogue)(model::Instance&, Catalogue&) = nullptr;
  bool (*within_bounds)(model::Instance&) = nullptr;

  bool reports_accesses = false;
  bool reports_clock_reads = false;  // Its code cannot see the time without telling the step.
  bool shifts_time = false;          // It has an envelope, so its states leave the time out.
  bool has_destructor = false;
  bool has_check = false;
  bool has_done = false;
  bool observable = false;
};

template <class M>
Explorable describe_explorable() {
  Explorable explorable;
  if constexpr (model::ListsActions<M> && model::AppliesActions<M> &&
                (model::SavesText<M> || model::ListsState<M>)) {
    explorable.create_stepper = [](const StepperSetup& setup) -> std::unique_ptr<Stepper> {
      return std::make_unique<WholeStepper<M>>(setup);
    };
    if constexpr (requires { &OwnStepper<M>::create; }) {
      explorable.create_own_stepper = &OwnStepper<M>::create;
    }
  }
  if constexpr (requires(M& model, Catalogue& all) { model.catalogue(all); }) {
    explorable.catalogue = [](model::Instance& instance, Catalogue& all) {
      model_of<M>(instance).catalogue(all);
    };
  }
  if constexpr (HasBounds<M>) {
    explorable.within_bounds = [](model::Instance& instance) -> bool {
      return model_of<M>(instance).within_search_bounds();
    };
  }
  explorable.reports_accesses = requires { requires M::reports_accesses; };
  explorable.reports_clock_reads = requires { requires M::reports_clock_reads; };
  explorable.shifts_time = model::HasClock<M> && requires(const M& model) { model.timing(); };
  explorable.has_destructor = !std::is_trivially_destructible_v<M>;
  explorable.has_check = requires(M& model, Check& check) { model.check(check); };
  explorable.has_done = requires(M& model) { model.done(); };
  explorable.observable = model::Observable<M>;
  return explorable;
}

}  // namespace simcheck::detail::explorable
