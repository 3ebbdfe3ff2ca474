#pragma once

// Queueing networks: build or read one, simulate it, or check it as a model. Link
// simcheck::queueing; see docs/reference/queueing.md.

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/queueing/formats/read.hpp>
#include <simcheck/core/systems/queueing/model.hpp>
#include <simcheck/core/systems/queueing/simulate.hpp>
