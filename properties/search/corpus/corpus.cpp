#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/registry/registry.hpp>

namespace simcheck::detail::corpus {
namespace {

namespace fs = std::filesystem;

// A record's name holds two of these and a hash, and most file systems allow 255 bytes.
constexpr std::size_t longest_name = 80;

fs::path records_folder(const std::string& corpus) { return fs::path(corpus) / "records"; }

[[noreturn]] void refuse_folder(const fs::filesystem_error& error) {
  throw InputError(error.code().message()).in_file(error.path1().string());
}

void add_record_paths(const fs::path& folder, std::vector<std::string>& paths) {
  try {
    if (!fs::exists(folder)) return;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (text::equal_ignoring_case(entry.path().extension().string(), ".record")) {
        paths.push_back(entry.path().string());
      }
    }
  } catch (const fs::filesystem_error& error) {
    refuse_folder(error);
  }
}

/// Whether the record is for another model whose name gives the same folder, as `a.b` and `a b` do.
bool is_for_a_namesake(const std::string& path, std::string_view model) {
  try {
    const std::string other = load_record(path).setup.model;
    return !text::equal_ignoring_case(other, model) && file_name(other) == file_name(model);
  } catch (const InputError&) {
    return false;  // Whoever replays it reports that.
  }
}

}  // namespace

std::string file_name(std::string_view name) {
  constexpr std::string_view safe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  std::string result(name.substr(0, longest_name));
  std::ranges::replace_if(
      result, [safe](char byte) { return safe.find(byte) == std::string_view::npos; }, '_');
  return result;
}

std::string distinct_file_name(std::string_view name) {
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (name.size() <= longest_name && std::ranges::all_of(name, is_ascii)) return file_name(name);
  return fmt::format("{}-{:08x}", file_name(name), base::hash_bytes(name) >> 32);
}

std::vector<std::string> record_paths(const std::string& corpus, std::string_view model) {
  std::vector<std::string> paths;
  if (corpus.empty()) return paths;
  // Version 1.0.0 used `file_name` for every model's folder.
  const std::string plain = file_name(model);
  add_record_paths(records_folder(corpus) / plain, paths);
  if (distinct_file_name(model) != plain) {
    add_record_paths(records_folder(corpus) / distinct_file_name(model), paths);
  }
  if (plain.size() == longest_name || plain.find('_') != std::string::npos) {
    std::erase_if(paths,
                  [model](const std::string& path) { return is_for_a_namesake(path, model); });
  }
  std::ranges::sort(paths);
  return paths;
}

bool is_foreign(const std::string& path, std::string_view model) {
  const std::string folder = fs::path(path).parent_path().filename();
  return folder == file_name(model) ||
         std::ranges::none_of(registry::all_models(), [&folder](const registry::Model* own) {
           return distinct_file_name(own->name) == folder;
         });
}

run::Record load_record(const std::string& path) {
  const std::string text = codec::read_file(path, codec::max_document_bytes);
  return base::blaming(path, [&] { return codec::read_record(text); });
}

std::uint64_t record_hash(run::Record record) {
  record.known.reset();
  record.failure.reset();
  record.digest.reset();
  return base::hash_bytes(registry::record_text(record));
}

void keep(verdict::Finding& finding, const std::string& corpus,
          std::vector<std::string>& warnings) {
  if (finding.nondeterministic || corpus.empty()) return;
  try {
    finding.path = keep_record(corpus, finding.record);
  } catch (const InputError& error) {
    // The report holds the whole record, so the finding is not lost.
    warnings.push_back(fmt::format("a record was not saved: {}", error.what()));
  }
}

std::string keep_record(const std::string& corpus, const run::Record& record) {
  const fs::path folder = records_folder(corpus) / distinct_file_name(record.setup.model);
  const std::string bug = record.setup.bug.empty() ? "" : file_name(record.setup.bug) + ".";
  const model::Failure& failure = record.failure.value();
  const std::uint64_t hash = base::combine(record_hash(record), base::hash_bytes(failure.site));
  const fs::path path =
      folder / fmt::format("{}{}.{:010x}.record", bug, file_name(failure.property), hash >> 24);
  try {
    fs::create_directories(folder);
    codec::write_new_file(path, registry::record_text(record));
  } catch (const fs::filesystem_error& error) {
    refuse_folder(error);
  } catch (const InputError&) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored) ||
        record_hash(load_record(path)) != record_hash(record)) {
      throw;
    }
  }
  return path;
}

bool is_known(const run::Record& record, const run::Record& happened) {
  return record.known && happened.failure &&
         (!record.failure || record.failure->is_like(*happened.failure));
}

}  // namespace simcheck::detail::corpus
