#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>

namespace simcheck::detail::corpus {
namespace {

namespace fs = std::filesystem;

fs::path records_folder(const std::string& corpus, std::string_view model) {
  const fs::path all = fs::path(corpus) / "records";
  return model.empty() ? all : all / file_name(model);
}

[[noreturn]] void refuse_folder(const fs::filesystem_error& error) {
  throw InputError(error.code().message()).in_file(error.path1().string());
}

}  // namespace

std::string file_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  constexpr std::string_view safe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  std::string result(name.substr(0, longest));
  std::ranges::replace_if(
      result, [safe](char byte) { return safe.find(byte) == std::string_view::npos; }, '_');
  return result;
}

std::vector<std::string> record_paths(const std::string& corpus, std::string_view model) {
  const fs::path folder = records_folder(corpus, model);
  std::vector<std::string> paths;
  try {
    if (!fs::exists(folder)) return paths;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (fields::equal_ignoring_case(entry.path().extension().string(), ".record")) {
        paths.push_back(entry.path().string());
      }
    }
  } catch (const fs::filesystem_error& error) {
    refuse_folder(error);
  }
  std::ranges::sort(paths);
  return paths;
}

run::Record load_record(const std::string& path) {
  const std::string text = codec::read_file(path, codec::max_document_bytes);
  return base::blaming(path, [&] { return codec::read_record(text); });
}

std::uint64_t record_hash(run::Record record) {
  record.known.reset();
  record.failure.reset();
  record.digest.reset();
  return base::hash_bytes(codec::write_record(record));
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
  const fs::path folder = records_folder(corpus, record.setup.model);
  const std::string bug = record.setup.bug.empty() ? "" : file_name(record.setup.bug) + ".";
  const model::Failure& failure = record.failure.value();
  const std::uint64_t hash = base::combine(record_hash(record), base::hash_bytes(failure.site));
  const fs::path path =
      folder / fmt::format("{}{}.{:010x}.record", bug, file_name(failure.property), hash >> 24);
  try {
    fs::create_directories(folder);
    codec::write_new_file(path, codec::write_record(record));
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
