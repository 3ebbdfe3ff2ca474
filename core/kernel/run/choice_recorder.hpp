#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include <simcheck/core/kernel/base/word_map.hpp>
#include <simcheck/core/kernel/model/choice_source.hpp>
#include <simcheck/core/kernel/run/record.hpp>

namespace simcheck::detail::run {

/// Stands between a model and the source of one step's choices. It numbers the requests, hashes the
/// unusual answers for the digest, and writes them into the step's record.
class ChoiceRecorder final : public model::ChoiceSource {
 public:
  /// `on_change` is called whenever the recorded step has gained a choice or its time.
  explicit ChoiceRecorder(std::function<void()> on_change) : on_change_(std::move(on_change)) {}

  /// Until `end`, answers come from `source`. They are written into `step`, unless that is null.
  void begin(model::ChoiceSource& source, RecordedStep* step);
  void end() { source_ = nullptr; }

  /// Of the unusual answers since `begin`.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  std::int64_t answer(const model::ChoiceRequest& request) override;
  model::Supply supply(Word label, std::uint32_t occurrence) override;
  void keep(const Choice& drawn) override;

 private:
  [[nodiscard]] model::ChoiceSource& source() const;
  void add_to_hash(Word label, std::uint32_t occurrence, std::uint64_t value);
  void record(const Choice& choice, bool unusual);

  std::function<void()> on_change_;
  model::ChoiceSource* source_ = nullptr;
  RecordedStep* step_ = nullptr;
  std::uint64_t hash_ = 0;
  base::WordMap<std::uint32_t> occurrences_;
};

}  // namespace simcheck::detail::run
