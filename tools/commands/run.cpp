#include <fmt/format.h>

#include <filesystem>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/properties/search/registry/plans.hpp>
#include <simcheck/properties/search/registry/registry.hpp>
#include <simcheck/tools/commands/documents.hpp>
#include <simcheck/tools/commands/run_report.hpp>

// The commands that follow a plan calmly: plan, run, record, checkpoint and resume.
namespace simcheck::detail::commands {
namespace {

Exit tell(const RunReport& report, const Output& output) {
  output.json ? print_json(report.json()) : print(report.text());
  return exit_of(report.verdict());
}

/// A calm run, which keeps its steps and trace only if they are wanted.
class CalmRun {
 public:
  CalmRun(const run::Setup& setup, const Output& output, bool keep_steps)
      : output_(output),
        run_(*registry::model_named(setup.model).type, setup, options(keep_steps)) {}

  void start() { run_.start(); }

  void resume(const run::Snapshot& snapshot) {
    run_.resume(snapshot);
    if (recorder_.step_traces().empty()) recorder_.after_step(run_);
  }

  run::Outcome finish() {
    run::follow_calm_tail(run_);
    seconds_ = watch_.seconds();
    return run::outcome_of(run_);
  }

  Exit conclude(const run::Outcome& outcome) {
    RunReport report = RunReport::of(outcome, recorder_, tally_, output_);
    report.seconds = seconds_;
    return tell(report, output_);
  }

 private:
  run::RunOptions options(bool keep_steps) {
    run::RunOptions result =
        output_.no_trace ? run::RunOptions{.recording = keep_steps} : recorder_.options();
    result.tally = &tally_;
    return result;
  }

  Output output_;
  run::TraceRecorder recorder_;
  model::Tally tally_;
  run::Run run_;
  process::Stopwatch watch_;
  double seconds_ = 0;
};

class PlanCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("MODEL", name_, "The model");
    arguments.texts("--set", "KEY=VALUE", settings_, "Fix a parameter; repeatable");
    arguments.text("--bug", "NAME", bug_, "Switch on a planted bug");
    arguments.number("--seed", seed_, {}, "Print a generated plan, and not the default one");
  }

  Exit run() override {
    const registry::Model& model = registry::model_named(name_);
    const registry::Plans plans(model, settings_);
    print(codec::write_plan(
        {model.name, registry::bug_named(model, bug_),
         seed_ ? plans.generate(*seed_, registry::Plans::full_size) : plans.standard()}));
    return Exit::passed;
  }

 private:
  std::string name_;
  std::vector<std::string> settings_;
  std::string bug_;
  std::optional<std::uint64_t> seed_;
};

class RunCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    constexpr std::uint64_t most_jobs = 1024;
    arguments.required("PLAN", path_, "A plan file");
    arguments.number("--jobs", jobs_, {1, most_jobs},
                     "Threads, if the model has a parallel engine");
    arguments.flag("--trace", trace_,
                   "Include the trace in JSON, or run without the model's engine");
    output_.declare(arguments);
  }

  Exit run() override {
    const Document document(path_);
    if (const Format* format = document.format()) {
      return print_result(*format, document.parse(format->run), output_);
    }
    const run::Setup setup = document.plan();
    const registry::Model& model = registry::model_named(setup.model);
    if (model.engine && !trace_) {
      const process::Stopwatch watch;
      RunReport report{model.name,
                       document.parse([&](auto) { return model.engine(setup, jobs_); })};
      report.seconds = watch.seconds();
      return tell(report, output_);
    }
    output_.no_trace = output_.no_trace || (output_.json && !trace_);
    CalmRun calm(setup, output_, false);
    calm.start();
    return calm.conclude(calm.finish());
  }

 private:
  std::string path_;
  std::optional<unsigned> jobs_;
  bool trace_ = false;
  Output output_;
};

class RecordCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("PLAN", path_, "A plan file");
    arguments.required("RECORD", record_path_, "The record to write, which must not exist");
    output_.declare(arguments);
  }

  Exit run() override {
    const Document document(path_);
    require_new_file(record_path_);
    if (const Format* format = document.format()) {
      const Format::Recording recording = document.parse(format->record);
      codec::write_new_file(record_path_, recording.record);
      return print_result(*format, recording.result, output_);
    }
    record_path_ = std::filesystem::absolute(record_path_);  // The model may change folder.
    CalmRun calm(document.plan(), output_, true);
    calm.start();
    const run::Outcome outcome = calm.finish();
    codec::write_new_file(record_path_, registry::record_text(outcome.record));
    return calm.conclude(outcome);
  }

 private:
  std::string path_;
  std::string record_path_;
  Output output_;
};

class CheckpointCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("PLAN", path_, "A plan file");
    arguments.required("STEPS", steps_, "How many events to run first");
    arguments.required("SNAPSHOT", snapshot_path_, "The snapshot to write, which must not exist");
  }

  Exit run() override {
    const std::uint64_t steps = Arguments::whole_number(steps_, {});
    const Document document(path_);
    require_new_file(snapshot_path_);
    if (const Format* format = document.format()) {
      return keep(document.parse([&](auto text) { return format->checkpoint(text, steps); }));
    }
    snapshot_path_ = std::filesystem::absolute(snapshot_path_);  // The model may change folder.
    const run::Setup setup = document.plan();
    const model::ModelType& type = *registry::model_named(setup.model).type;
    run::Run run(type, setup, {.recording = !type.saves_state});
    run.start();
    while (run.events() < steps && run.can_step()) run.step_calmly();
    if (run.failure()) {
      fmt::print(stderr, "At step {}: {}", run.events(), verdict::describe(*run.failure()));
      return Exit::failed;
    }
    if (run.events() < steps) {
      throw InputError(fmt::format("the plan has {} events, not {}", run.events(), steps))
          .in_file(path_);
    }
    return keep(codec::write_snapshot(run.snapshot()));
  }

 private:
  [[nodiscard]] Exit keep(const std::string& snapshot) const {
    codec::write_new_file(snapshot_path_, snapshot);
    print(snapshot);
    return Exit::passed;
  }

  std::string path_;
  std::string steps_;
  std::string snapshot_path_;
};

class ResumeCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("SNAPSHOT", path_, "A snapshot file");
    output_.declare(arguments);
  }

  Exit run() override {
    const Document document(path_);
    if (const Format* format = document.format()) {
      return print_result(*format, document.parse(format->resume), output_);
    }
    const run::Snapshot snapshot = document.snapshot();
    CalmRun calm(snapshot.setup, output_, !snapshot.steps.empty());
    base::blaming(path_, [&] { calm.resume(snapshot); });
    return calm.conclude(calm.finish());
  }

 private:
  std::string path_;
  Output output_;
};

SIMCHECK_COMMAND(PlanCommand, "plan", "Print a model's plan, to edit or to run");
SIMCHECK_COMMAND(RunCommand, "run", "Run a plan, with nothing unusual but what it scripts");
SIMCHECK_COMMAND(RecordCommand, "record", "Run a plan and keep its record");
SIMCHECK_COMMAND(CheckpointCommand, "checkpoint", "Run part of a plan and keep a snapshot");
SIMCHECK_COMMAND(ResumeCommand, "resume", "Run on from a snapshot");

}  // namespace
}  // namespace simcheck::detail::commands
