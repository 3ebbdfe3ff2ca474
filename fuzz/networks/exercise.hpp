#pragma once

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/queueing/formats/read.hpp>
#include <simcheck/core/systems/queueing/model.hpp>
#include <simcheck/fuzz/target.hpp>

namespace simcheck::detail::fuzz {

/// A reader must refuse the text, or give a network that is refused in turn or keeps every
/// invariant of the engine for its first events. No file is opened.
inline void exercise(queueing::Network (*read)(std::string_view,
                                               const queueing::detail::formats::TraceLoader&),
                     std::string_view text) {
  model::Tally tally;
  model::StepContext context(tally);
  Step step(context);
  unless_refused([&] {
    queueing::NetworkModel model(
        read(text, [](const std::string& /*name*/) { return "0.5 1\n2"; }));
    model.start(step);
    for (int events = 0; events < 100 && model.calm() && !step.failed(); ++events)
      model.apply(*model.calm(), step);
    return true;
  });
  if (context.failure)
    require(false, context.failure->property + " holds: " + context.failure->message);
}

}  // namespace simcheck::detail::fuzz
