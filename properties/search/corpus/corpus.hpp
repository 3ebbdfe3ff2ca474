#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/run/record.hpp>
#include <simcheck/properties/search/verdict/finding.hpp>

// A corpus is a folder of records, CORPUS/records/MODEL/NAME.record, each a regression test.
//
// This header finds, reads and saves those files. A record's name is a hash of what it holds, so
// saving the same failure twice adds nothing, and corpora merge by copying. Several programs may
// share a corpus, each with its own models. Errors are InputErrors that name a file.
//
// `Regressions` (regression.hpp) replays a record against today's code and gives it a status. The
// commands `corpus check`, `update` and `prune`, and a GoogleTest program's record tests, all act
// on that status. None of them may weaken a record that could still catch its bug.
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

/// The same, with a hash in place of what was lost, if the name is very long or not all ASCII.
std::string distinct_file_name(std::string_view name);

/// Whether a record that names this model, which the program lacks, belongs to another program.
/// That is so unless it lies among the records of a model that the program has.
bool is_foreign(const std::string& path, std::string_view model);

/// Whether what happened is the failure that a record's `known` line excuses.
bool is_known(const run::Record& record, const run::Record& happened);

/// A hash of the set-up and the steps, which is the same for records that describe the same run.
std::uint64_t record_hash(run::Record record);

}  // namespace simcheck::detail::corpus
