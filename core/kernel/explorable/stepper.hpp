#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include <simcheck/core/kernel/explorable/identity_writer.hpp>
#include <simcheck/core/kernel/explorable/token_stream.hpp>
#include <simcheck/core/kernel/model/typed_instance.hpp>

namespace simcheck::detail::explorable {

/// What a stepper throws when a model turns out not to fit its way of keeping states.
struct Unsuitable {
  const char* reason;  // Says what the model does, as in "it reads a clock".
};

/// Whatever the steppers of one search's threads keep in common.
class SharedByThreads {
 public:
  SharedByThreads() = default;
  SharedByThreads(const SharedByThreads&) = delete;
  SharedByThreads& operator=(const SharedByThreads&) = delete;
  virtual ~SharedByThreads() = default;
};

/// All that is pointed to must outlive the stepper.
struct StepperSetup {
  const model::ModelType* type = nullptr;
  model::Instance* instance = nullptr;     // It has started, and the stepper begins in its state.
  model::ChoiceSource* choices = nullptr;  // The one behind every Step that the stepper is given.
  std::unique_ptr<SharedByThreads>* shared = nullptr;  // The first stepper may fill it.
  bool (*within_bounds)(model::Instance&) = nullptr;   // Null if the model has no bound.

  bool absolute_time = false;  // States that differ only in the time are different states.

  bool reduces = false;  // It may leave out steps that lead to no new failure.
  bool breadth_first = false;
};

/// What a search must know of a state beside its actions.
struct Outlook {
  bool idle = false;  // A run can end here.
  bool within_bounds = true;
  bool asynchronous = false;
};

/// Goes to any packed state of a model, and tries steps from there.
///
/// The *entered* state is the one that was last given to `enter`. The *current* state is the one
/// that the last step from there led to.
class Stepper {
 public:
  using TallySink = std::function<void(const model::Tally& tally, std::uint64_t times)>;

  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  // These are about the current state.

  virtual void pack(fields::Packer& packer) const = 0;
  /// Restarts the writer first.
  virtual void identify(IdentityWriter& writer) const = 0;
  /// Only a stepper that keeps whole states has this.
  virtual void tokenise(TokenStream& /*tokens*/) const { throw Unsuitable{"of --symmetry"}; }
  /// Never `unchanged`. It need not be the instance's own fingerprint, which records depend on.
  [[nodiscard]] virtual std::uint64_t fingerprint() const = 0;
  /// Puts the instance into that state, for the caller to look at or to change.
  virtual void update_instance() {}

  /// The bytes must last until the next `enter`.
  virtual void enter(fields::Unpacker& unpacker) = 0;
  /// Lists the actions of the state that has just been entered.
  virtual Outlook survey(Actions& enabled) = 0;
  /// Makes the entered state the current one.
  virtual void rewind() = 0;

  /// Applies a listed action to the entered state, and checks the properties. Returns the new
  /// state's fingerprint, or `unchanged` if it is plain that the step leads nowhere new. The
  /// actions of a state must be tried in the order in which they were listed.
  virtual std::uint64_t try_step(const Action& action, Step& step) = 0;

  /// Hands over what steps have counted elsewhere than in the tally of their Step.
  virtual void add_tallies(const TallySink& /*add*/) {}

  static constexpr std::uint64_t unchanged = 0;

 protected:
  static constexpr std::uint64_t never_unchanged(std::uint64_t hash) {
    return hash != unchanged ? hash : 1;
  }
};

/// A kind of model that has a faster stepper than the general one specialises this, with
/// `static std::unique_ptr<Stepper> create(const StepperSetup&)`.
template <class M>
struct OwnStepper {};

/// The instance must be of that model.
template <class M>
M& model_of(model::Instance& instance) {
  return static_cast<model::TypedInstance<M>&>(instance).model();
}

}  // namespace simcheck::detail::explorable
