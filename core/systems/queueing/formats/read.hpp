#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <simcheck/core/systems/queueing/network/network.hpp>

// Readers for the model files of LINE and JMT.
//
// Each turns a file into a `Network` that means what the file means to its own tool. The readers
// walk a document whose values know their place (json.hpp, xml.hpp), so that every error names a
// line. A setting is either put into the network, refused by name, or named in one of the network's
// warnings; warnings.cpp finds those that can have no effect where they stand.
namespace simcheck::queueing {

/// Reads LINE's JSON or JMT's .jsimg, telling them apart by their content. A trace file's name
/// counts from the model's folder. Throws InputError, naming the file and the line.
Network read_network(const std::string& path);

namespace detail::formats {

inline constexpr std::uint64_t max_model_bytes = 32 << 20;
inline constexpr std::uint64_t max_trace_bytes = 128 << 20;
inline constexpr std::size_t max_nesting = 64;
inline constexpr std::size_t max_file_values = 1'000'000;  // JSON values, or XML elements.

/// Gives the text of a trace file that a model names, or throws InputError.
using TraceLoader = std::function<std::string(const std::string& name)>;

// These check the file's form. `validate` checks what it describes.
Network read_line_json(std::string_view text, const TraceLoader& load);
Network read_jsimg(std::string_view text, const TraceLoader& load);

}  // namespace detail::formats
}  // namespace simcheck::queueing
