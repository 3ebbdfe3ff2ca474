#pragma once

#include <simcheck/core/systems/linux/linux.hpp>

// The groups of calls that make up `add_file_calls`.
namespace simcheck::detail::sys {

/// Those that work on a descriptor of any kind.
void add_descriptor_calls(Table& table);
/// Those that position, size, sync, lock, copy or map a file's data.
void add_data_calls(Table& table);
/// Those that open, make, list, move or remove names.
void add_name_calls(Table& table);
/// `stat` and its kin, and those that change what it reports.
void add_attribute_calls(Table& table);
/// Calls on files that are `not_modelled` on the simulated disk, and `native` elsewhere.
void add_unmodelled_calls(Table& table);

/// What a call's descriptor refers to.
struct Operand {
  OpenFile* file = nullptr;
  Result otherwise = {};  // If there is no file: EBADF, or `native`.
};

Operand descriptor_operand(Context& context, std::size_t index);

bool is_readable(const OpenFile& file);
bool is_writable(const OpenFile& file);

}  // namespace simcheck::detail::sys
