#pragma once

#include <cstdint>
#include <unordered_map>

#include <simcheck/core/kernel/run/record.hpp>

namespace simcheck::detail::run {

/// Gives a recorded step's answers, and the usual one to any request that it does not know. That is
/// why a record survives a choice that is added to the code.
class RecordedChoices final : public model::ChoiceSource {
 public:
  /// Records hold no delays, so `delays` answers for those. Both must outlive this.
  RecordedChoices(const RecordedStep& step, model::ChoiceSource& delays);

  std::int64_t answer(const model::ChoiceRequest& request) override;
  model::Supply supply(Word label, std::uint32_t occurrence) override;

 private:
  [[nodiscard]] const Choice* find(Word label, std::uint32_t occurrence) const;

  const RecordedStep* step_;
  model::ChoiceSource* delays_;
  std::unordered_map<std::uint64_t, const Choice*> index_;  // Empty if there are few.
};

}  // namespace simcheck::detail::run
