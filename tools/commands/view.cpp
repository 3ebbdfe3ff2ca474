#include <fmt/format.h>

#include <filesystem>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/tools/commands/documents.hpp>
#include <simcheck/tools/viewer/timeline.hpp>

namespace simcheck::detail::commands {
namespace {

using Renderer = std::string (*)(const viewer::Timeline&);

// A page of so many steps takes a browser a few seconds to open.
constexpr std::uint64_t most_steps = 250'000;
constexpr std::uint64_t most_bytes = 64 << 20;

[[noreturn]] void refuse_length(const std::string& path) {
  throw InputError(fmt::format("the run has more than the limit of {} steps", most_steps))
      .in_file(path);
}

/// Parsing takes many times the memory of the text, so a record that is too long is told by its
/// lines alone. That of a step starts with its number or a dash.
void require_within_limits(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return;
  const std::string text = codec::read_file(path, most_bytes);
  std::uint64_t steps = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool starts_step = text[i] == '-' || (text[i] >= '0' && text[i] <= '9');
    if (starts_step && text[i - 1] == '\n' && ++steps > most_steps) refuse_length(path);
  }
}

Renderer renderer_for(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  if (text::equal_ignoring_case(extension, ".html")) return viewer::html_page;
  if (text::equal_ignoring_case(extension, ".svg")) return viewer::svg_picture;
  if (text::equal_ignoring_case(extension, ".json")) return viewer::chrome_trace;
  throw base::UsageError("expected -o with a name that ends in .html, .svg or .json");
}

/// The steps without which the failure is lost. Messages and actors cannot show them all, since a
/// property may be about two actors that never spoke.
std::vector<std::size_t> needed_steps(campaign::Sandbox& sandbox, const run::Record& record) {
  constexpr std::size_t most_replays = 300;
  std::vector<std::size_t> needed;
  if (record.steps.size() > most_replays) return needed;
  for (std::size_t i = 0; i < record.steps.size(); ++i) {
    run::Record fewer = record;
    fewer.steps.erase(fewer.steps.begin() + std::ptrdiff_t(i));
    if (fewer.loop > i) --*fewer.loop;
    const auto failure = sandbox.replay({fewer, fewer.steps.size()}).record.failure;
    if (!failure || !failure->is_like(*record.failure)) needed.push_back(i + 1);
  }
  return needed;
}

class ViewCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("RECORD", path_, "A record, or a plan");
    arguments.text("-o,--output", "OUT", out_,
                   "A new file: a page (.html), a picture (.svg) or a trace for Perfetto (.json)");
    arguments.text("--bug", "NAME", bug_, "Replay with this planted bug, or with `none`");
    arguments.flag("--unfold", unfold_, "Show the inside of each step, if the model can");
  }

  Exit run() override {
    const Renderer render = renderer_for(out_);
    require_within_limits(path_);
    run::Record record = Document(path_).record();
    require_new_file(out_);
    const registry::Model& model = registry::model_named(record.setup.model);
    if (!bug_.empty()) record.setup.bug = registry::bug_named(model, bug_);

    process::ForkServer server;
    campaign::Sandbox sandbox(server);
    run::Record happened = run_safely(sandbox, record);
    if (happened.failure && record.failure && happened.failure->is_like(*record.failure))
      happened.known = record.known;
    viewer::Timeline timeline = draw(*model.type, record, happened);
    if (happened.failure) {
      sandbox.timeout.hurried = happened.failure->property == process::hang_property;
      viewer::trace_causes(timeline, needed_steps(sandbox, happened));
      viewer::explain_unmet_goal(timeline);
    }
    codec::write_new_file(out_, render(timeline));
    return Exit::passed;
  }

 private:
  [[nodiscard]] run::Record run_safely(campaign::Sandbox& sandbox,
                                       const run::Record& record) const {
    if (record.steps.size() > most_steps) refuse_length(path_);
    run::Outcome outcome = sandbox.replay({record, most_steps + 1, true});
    if (outcome.events > most_steps) refuse_length(path_);
    if (!outcome.skipped.empty()) {
      fmt::print(stderr, "simcheck: warning: the replay {}\n",
                 text::printable(corpus::describe_divergence(record, outcome)));
    }
    return std::move(outcome.record);
  }

  /// Runs the record again in this process, short of any step that would end it.
  [[nodiscard]] viewer::Timeline draw(const model::ModelType& type, const run::Record& record,
                                      const run::Record& happened) const {
    const bool fatal = happened.failure && process::is_fatal(*happened.failure);
    if (fatal && happened.steps.empty()) return viewer::lay_out(happened, {});
    const std::size_t steps = happened.steps.size() - (fatal ? 1 : 0);
    run::TraceRecorder recorder;
    if (unfold_) recorder.unfold();
    viewer::StateWatcher states(steps);
    run::RunOptions options = recorder.options();
    options.watchers.push_back(&states);
    options.max_steps = steps;
    run::replay(type, record, std::move(options));
    viewer::Timeline timeline = viewer::lay_out(happened, recorder.step_traces());
    timeline.states = states.take_history();
    return timeline;
  }

  std::string path_;
  std::string out_;
  std::string bug_;
  bool unfold_ = false;
};

SIMCHECK_COMMAND(ViewCommand, "view", "Draw a record as a page, a picture or a trace for Perfetto");

}  // namespace
}  // namespace simcheck::detail::commands
