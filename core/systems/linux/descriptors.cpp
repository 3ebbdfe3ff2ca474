#include <algorithm>
#include <cerrno>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/linux/descriptors.hpp>

namespace simcheck::detail::sys {

Descriptors::Descriptors(const Descriptors& other)
    : first_(other.first_), slots_(other.slots_), lowest_free_(other.lowest_free_) {
  for (const Slot& slot : slots_) {
    if (slot.file) slot.file->hold();
  }
}

const std::shared_ptr<OpenFile>& Descriptors::find(int number) const {
  static const std::shared_ptr<OpenFile> none;
  return number >= first_ && number < end() ? slots_[number - first_].file : none;
}

int Descriptors::add(std::shared_ptr<OpenFile> file, bool close_on_exec, int at_least) {
  const std::size_t wanted = at_least > first_ ? at_least - first_ : 0;
  std::size_t index = std::max(wanted, lowest_free_);
  while (index < slots_.size() && slots_[index].file) ++index;
  if (index >= limit) return -EMFILE;
  if (wanted <= lowest_free_) lowest_free_ = index + 1;
  if (index >= slots_.size()) slots_.resize(index + 1);
  file->hold();
  slots_[index] = {std::move(file), close_on_exec};
  return first_ + static_cast<int>(index);
}

int Descriptors::close(Context& context, int number) {
  if (!find(number)) return EBADF;
  const std::size_t index = number - first_;
  const std::shared_ptr<OpenFile> file = std::move(slots_[index].file);
  lowest_free_ = std::min(lowest_free_, index);
  while (!slots_.empty() && !slots_.back().file) slots_.pop_back();
  return file->release(context);
}

void Descriptors::close_all(Context& context) {
  for (int number = first_; number < end(); ++number) close(context, number);
}

void Descriptors::close_for_exec(Context& context) {
  for (int number = first_; number < end(); ++number) {
    if (find(number) && closes_on_exec(number)) close(context, number);
  }
}

bool Descriptors::closes_on_exec(int number) const {
  SIMCHECK_ASSERT(find(number) != nullptr);
  return slots_[number - first_].close_on_exec;
}

void Descriptors::set_close_on_exec(int number, bool closes) {
  SIMCHECK_ASSERT(find(number) != nullptr);
  slots_[number - first_].close_on_exec = closes;
}

}  // namespace simcheck::detail::sys
