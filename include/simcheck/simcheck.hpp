#pragma once

// Everything that a model needs. docs/api.md lists the public names.

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/node_set.hpp>
#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/properties/search/registry/registry.hpp>
