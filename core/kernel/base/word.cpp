#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <unordered_map>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/kernel/base/word.hpp>

namespace simcheck {

Word Word::intern(std::string_view text) {
  if (text.empty()) return {};
  if (text.find('\0') != std::string_view::npos) throw InputError("a name holds a NUL byte");
  const Spelling spelling = split(text);
  const detail::base::HarnessScope scope;

  static std::mutex mutex;
  // Never destroyed, so that words stay valid in other objects' destructors.
  static auto& stems = *new std::unordered_map<std::uint64_t, std::string>;
  const std::scoped_lock lock(mutex);

  Word word;
  word.key_ = stem_key(spelling.stem);
  word.text_ = stems.try_emplace(word.key_, spelling.stem).first->second.c_str();
  return spelling.number ? Word(word, *spelling.number) : word;
}

std::string_view Word::stem() const { return empty() ? std::string_view() : split(text_).stem; }

std::optional<std::uint64_t> Word::suffix() const {
  if (empty()) return std::nullopt;
  const std::string_view start = stem();
  const std::uint64_t offset = key_ - stem_key(start);
  if (offset == 0 && !start.empty()) return std::nullopt;
  return offset - 1;
}

void Word::refuse(const char* wanted) const {
  const std::string what =
      empty() ? "an empty word, such as an argument that the action lacks" : "the word " + text();
  throw std::logic_error(std::string("simcheck: ") + wanted + "() was called on " + what +
                         ", which is no " + wanted);
}

std::string Word::text() const {
  std::string text(stem());
  if (const auto number = suffix()) text += std::to_string(*number);
  return text;
}

}  // namespace simcheck
