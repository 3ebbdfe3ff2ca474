#pragma once

#include <functional>

#include <simcheck/core/kernel/explorable/stepper.hpp>
#include <simcheck/core/kernel/model/instance.hpp>
#include <simcheck/core/systems/threads/options.hpp>

namespace simcheck::detail::threads {

/// What the thread `main` runs.
using Body = std::function<void(const ThreadOptions&)>;

/// The model whose runs each call `body` in a Process. `defaults` is its default plan.
model::ModelType thread_model_type(Body body, const ThreadOptions& defaults);

explorable::Explorable thread_model_explorable();

}  // namespace simcheck::detail::threads
