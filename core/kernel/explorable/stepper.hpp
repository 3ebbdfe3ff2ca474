#pragma once

#include <array>
#include <cstring>
#include <memory>

#include <simcheck/core/kernel/explorable/catalogue.hpp>
#include <simcheck/core/kernel/explorable/token_stream.hpp>
#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/kernel/model/typed_instance.hpp>

// What the model checker needs of a model's type. Every registered model compiles this, so it holds
// one step and no search. It gives meaning to two more optional members of a model:
//
//     void catalogue(Catalogue&) const;               all its actions, perhaps with footprints
//     static constexpr bool reports_accesses = true;  its steps call `reads` and `writes` soundly
namespace simcheck::detail::explorable {

/// Puts a live model into any packed state, and tries steps from there.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  virtual void pack(fields::Packer& packer) const = 0;
  virtual void outline(TokenStream& outline) const = 0;
  /// Never `unchanged`. It need not be the instance's own fingerprint, which records depend on.
  [[nodiscard]] virtual std::uint64_t fingerprint() const = 0;

  /// The bytes must last until the next `enter`.
  virtual void enter(fields::Unpacker& unpacker) = 0;
  /// Back to the state that was last entered.
  virtual void rewind() = 0;

  /// Rewinds, applies the action and checks the properties. Returns the new state's fingerprint,
  /// or `unchanged`, unchecked, if it is plain that the action did nothing.
  virtual std::uint64_t try_step(const Action& action, Step& step) = 0;

  static constexpr std::uint64_t unchanged = 0;
};

template <class M>
class TypedStepper final : public Stepper {
 public:
  explicit TypedStepper(model::Instance& instance)
      : instance_(static_cast<model::TypedInstance<M>*>(&instance)) {}

  void pack(fields::Packer& packer) const override {
    if constexpr (model::SavesText<M>) {
      packer.text(model().save());
    } else {
      fields::pack(packer, model());
    }
  }

  void outline(TokenStream& outline) const override {
    outline.restart(model::time_frame_of(model()));
    if constexpr (model::ListsState<M>) {
      fields::identify(outline, model());
    } else {
      fields::identify(outline, model().save());
    }
  }

  [[nodiscard]] std::uint64_t fingerprint() const override {
    const fields::TimeFrame frame = model::time_frame_of(model());
    std::uint64_t hash = 0;
    if constexpr (is_plain && model::ListsState<M>) {
      hash = fields::fingerprint_in_pairs(model(), frame);
    } else {
      hash = instance_->fingerprint(frame);
    }
    return hash != unchanged ? hash : 1;
  }

  void enter(fields::Unpacker& unpacker) override {
    entered_ = unpacker.position();
    unpack(unpacker);
    if constexpr (is_plain) std::memcpy(image_.data(), &model(), sizeof(M));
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
    rewind();
    model().apply(action, step);
    if constexpr (is_plain) {
      if (std::memcmp(image_.data(), &model(), sizeof(M)) == 0) return unchanged;  // NOLINT
    }
    if (!step.failed()) model::check_model(model(), step);
    return fingerprint();
  }

 private:
  /// Small enough that copying its bytes beats unpacking its fields.
  static constexpr bool is_plain = std::is_trivially_copyable_v<M> && sizeof(M) <= 4096;

  [[nodiscard]] M& model() const { return instance_->model(); }

  void unpack(fields::Unpacker& unpacker) {
    if constexpr (model::SavesText<M>) {
      model().load(std::string(unpacker.text()));
    } else {
      fields::unpack(unpacker, model());
    }
    moved_on_ = false;
  }

  model::TypedInstance<M>* instance_;
  const std::uint8_t* entered_ = nullptr;
  bool moved_on_ = false;
  alignas(M) std::array<std::byte, is_plain ? sizeof(M) : 1> image_{};
};

/// Each function takes an instance of the model that it was made for.
struct Explorable {
  /// Null if the model saves no state, so that it can only be run again.
  std::unique_ptr<Stepper> (*create_stepper)(model::Instance&) = nullptr;
  /// Null if the model has none.
  void (*catalogue)(model::Instance&, Catalogue&) = nullptr;
  bool reports_accesses = false;
  bool has_check = false;
  bool observable = false;
};

template <class M>
Explorable describe_explorable() {
  Explorable explorable;
  if constexpr (model::ListsActions<M> && model::AppliesActions<M> &&
                (model::SavesText<M> || model::ListsState<M>)) {
    explorable.create_stepper = [](model::Instance& instance) -> std::unique_ptr<Stepper> {
      return std::make_unique<TypedStepper<M>>(instance);
    };
  }
  if constexpr (requires(M& model, Catalogue& all) { model.catalogue(all); }) {
    explorable.catalogue = [](model::Instance& instance, Catalogue& all) {
      static_cast<model::TypedInstance<M>&>(instance).model().catalogue(all);
    };
  }
  explorable.reports_accesses = requires { requires M::reports_accesses; };
  explorable.has_check = requires(M& model, Check& check) { model.check(check); };
  explorable.observable = model::Observable<M>;
  return explorable;
}

}  // namespace simcheck::detail::explorable
