#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <random>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/campaign/investigation.hpp>
#include <simcheck/properties/search/campaign/shared_search.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/registry/plans.hpp>

namespace simcheck::detail::campaign {
namespace {

Config config_of(const registry::Model& model, const CampaignOptions& options) {
  return {model.name,       registry::bug_named(model, options.bug),
          options.settings, options.seed,
          options.strategy, options.thorough};
}

class Campaign {
 public:
  Campaign(process::ForkServer& server, const registry::Model& model,
           const CampaignOptions& options)
      : model_(&model),
        options_(&options),
        plans_(model, options.settings),
        config_(config_of(model, options)),
        sandbox_(server, {options.hang_seconds}),
        search_(server, config_, options) {}

  CampaignReport run() {
    if (!options_->corpus.empty()) replay_corpus();
    if (options_->first_run) make_first_run();
    while (options_->keep_going || report_.findings.empty()) {
      const std::optional<UnconfirmedFailure> unconfirmed = search_.next();
      if (!unconfirmed) break;
      follow_up(*unconfirmed);
    }
    report_.add(search_.finish());
    report_.model = model_->name;
    report_.seed = options_->seed;
    report_.seconds = watch_.seconds();
    judge(report_, *model_, *options_);
    return std::move(report_);
  }

 private:
  void replay_corpus() {
    // Another bug's record may fail under this one too. It is then a lead, not a finding as it is.
    std::vector<run::Record> leads;
    for (const std::string& path : corpus::record_paths(options_->corpus, model_->name)) {
      if (process::interrupted()) return;
      run::Record record = corpus::load_record(path);
      const bool same_bug = fields::equal_ignoring_case(record.setup.bug, config_.bug);
      record.setup.bug = config_.bug;
      try {
        if (&registry::resolve(record.setup) != model_) throw InputError("it is for another model");
      } catch (const InputError& error) {
        report_.notes.push_back(fmt::format("{} is stale: {}", path, error.cause()));
        continue;
      }
      ++report_.records_replayed;
      run::Record happened = sandbox_.replay({record}).record;
      if (!happened.failure) continue;
      if (corpus::is_known(record, happened)) {
        add_known(path, std::move(happened), *record.known);
      } else if (same_bug && is_new(*happened.failure)) {
        add_regression(path, std::move(happened));
      } else {
        leads.push_back(std::move(happened));
      }
    }
    for (run::Record& lead : leads) {
      if (options_->keep_going || report_.findings.empty()) pursue(std::move(lead), std::nullopt);
    }
  }

  void add_known(const std::string& path, run::Record happened, const std::string& reason) {
    // That one configuration may lose data is no excuse for another to.
    if (plans_.resemble(happened.setup.plan)) note(*happened.failure);
    happened.known = reason;
    report_.known.push_back({.record = std::move(happened), .path = path, .from_corpus = true});
  }

  void add_regression(const std::string& path, run::Record happened) {
    note(*happened.failure);
    verdict::Finding finding{
        .original_events = happened.steps.size(), .path = path, .from_corpus = true};
    finding.trace = sandbox_.trace(happened);
    finding.record = std::move(happened);
    report_.findings.push_back(std::move(finding));
  }

  void make_first_run() {
    run::Record record = options_->first_run(sandbox_, config_);
    if (record.failure) pursue(std::move(record), std::nullopt);
  }

  /// Runs a unconfirmed again with a record. If it then passes, all that there is is its message.
  void follow_up(const UnconfirmedFailure& unconfirmed) {
    const model::Failure& failure = unconfirmed.failure;
    if (!is_new(failure)) return;
    sandbox_.timeout.hurried = failure.property == process::hang_property;
    run::Record record = sandbox_
                             .outcome_of(RerunRequest{config_, unconfirmed.run,
                                                      failure.property == process::leak_property})
                             .record;
    if (record.failure &&
        (record.failure->is_like(failure) || record.failure->property == model::replay_property)) {
      pursue(std::move(record), unconfirmed.run);
      return;
    }
    note(failure);
    report_.findings.push_back({.record = {.setup = record.setup, .failure = failure},
                                .run = unconfirmed.run,
                                .seconds_to_find = watch_.seconds(),
                                .nondeterministic = true,
                                .minimal = false});
  }

  /// Makes findings of a failing record, and of the other failures that shrinking it meets.
  void pursue(run::Record record, std::optional<std::uint64_t> run) {
    const InvestigationOptions how{options_->settings, options_->shrink, options_->shrink_seconds,
                                   options_->progress};
    std::deque<run::Record> leads = {std::move(record)};
    for (bool first = true; !leads.empty(); leads.pop_front(), first = false) {
      if (!is_new(*leads.front().failure)) continue;
      const double seconds_to_find = watch_.seconds();
      auto [finding, others] = investigate(sandbox_, std::move(leads.front()), how);
      if (finding.nondeterministic && !first) continue;
      std::ranges::move(others, std::back_inserter(leads));
      finding.run = run;
      finding.seconds_to_find = seconds_to_find;
      note(finding.failure());
      corpus::keep(finding, options_->corpus, report_.notes);
      report_.findings.push_back(std::move(finding));
    }
  }

  [[nodiscard]] bool is_new(const model::Failure& failure) const {
    return std::ranges::none_of(noted_,
                                [&](const model::Failure& old) { return old.is_like(failure); });
  }

  void note(const model::Failure& failure) {
    noted_.push_back(failure);
    search_.ignore(failure);
  }

  const registry::Model* model_;
  const CampaignOptions* options_;
  registry::Plans plans_;
  Config config_;
  Sandbox sandbox_;
  SharedSearch search_;
  process::Stopwatch watch_;
  std::vector<model::Failure> noted_;
  CampaignReport report_;
};

}  // namespace

Shard parse_shard(const std::string& text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const auto index = fields::parse_number<std::uint32_t>(text.substr(0, slash));
  const auto count =
      fields::parse_number<std::uint32_t>(text.substr(std::min(slash + 1, text.size())));
  if (!index || !count || *index < 1 || *index > *count) {
    throw base::UsageError("expected K/N with K from 1 to N, found " + fields::excerpt(text));
  }
  return {*index, *count};
}

verdict::Coverage CampaignReport::coverage() const {
  return {.checked = runs,
          .steps = guided || !known.empty() ? std::nullopt : std::optional(events),
          .failed = !findings.empty(),
          .interrupted = process::interrupted(),
          .cut_off = cut_off_runs,
          .tally = tally};
}

void judge(CampaignReport& report, const registry::Model& model, const CampaignOptions& options) {
  verdict::Coverage coverage = report.coverage();
  coverage.judges_end = model.type->judges_end;
  coverage.warnings = report.notes;
  static_cast<verdict::Assessment&>(report) = verdict::judge(coverage, {options.allow_unreached});
}

std::uint64_t fresh_seed() { return std::random_device()(); }

CampaignReport run_campaign(process::ForkServer& server, const registry::Model& model,
                            const CampaignOptions& options) {
  if (options.ranks != nullptr && !options.ranks->is_first()) {
    SharedSearch(server, config_of(model, options), options).assist();
    return {};
  }
  return Campaign(server, model, options).run();
}

CampaignReport run_campaign(std::string_view model, const CampaignOptions& options) {
  process::ForkServer server;
  return run_campaign(server, registry::model_named(model), options);
}

}  // namespace simcheck::detail::campaign
