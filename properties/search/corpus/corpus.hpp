#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/run/record.hpp>
#include <simcheck/properties/search/verdict/finding.hpp>

// The files of a corpus: CORPUS/records/MODEL/NAME.record. Errors are InputErrors that name a file.
namespace simcheck::detail::corpus {

/// In order of name. Without a model, those of all models, present or gone.
std::vector<std::string> record_paths(const std::string& corpus, std::string_view model = {});

/// The record as it is written: its model may be unknown, and its plan invalid.
run::Record load_record(const std::string& path);

/// Saves a failing record under a name that depends on it alone, and returns the path. Saving it
/// again, even from another process, adds no file.
std::string keep_record(const std::string& corpus, const run::Record& record);

/// Saves a finding's record and sets its path, unless it does not repeat or the corpus is "". If
/// that fails, it adds a warning.
void keep(verdict::Finding& finding, const std::string& corpus, std::vector<std::string>& warnings);

/// A name of the user's, made fit to be part of a file's name.
std::string file_name(std::string_view name);

/// Whether what happened is the failure that a record's `known` line excuses.
bool is_known(const run::Record& record, const run::Record& happened);

/// A hash of the set-up and the steps, which is the same for records that tell the same story.
std::uint64_t record_hash(run::Record record);

}  // namespace simcheck::detail::corpus
