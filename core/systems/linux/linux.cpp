#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/disk/disk.hpp>
#include <simcheck/core/systems/linux/files/file_system.hpp>
#include <simcheck/core/systems/linux/groups.hpp>
#include <simcheck/core/systems/linux/linux.hpp>

namespace simcheck::detail::sys {

Host::Host(std::string mount_point, Clock& clock)
    : clock_(&clock), files_(std::make_unique<FileSystem>(std::move(mount_point))) {}

Host::~Host() = default;

void Host::write_back(DiskIo& disk) { files_->mappings.write_back_all(disk::device_of(disk)); }

void Host::note_mapping(Context& context, Address address) {
  files_->mappings.note(context, address);
}

void Host::forget_mappings(Context& context) {
  files_->mappings.unmap(context, 0, std::numeric_limits<Address>::max());
}

std::optional<std::string> Host::native_directory(int /*descriptor*/) const { return std::nullopt; }

Table::Handler Table::add(std::int64_t number, Handler handler) {
  SIMCHECK_ASSERT(number >= 0);
  if (std::cmp_greater_equal(number, handlers_.size())) handlers_.resize(number + 1);
  return std::exchange(handlers_[number], handler);
}

bool Table::has(std::int64_t number) const {
  return number >= 0 && std::cmp_less(number, handlers_.size()) && handlers_[number] != nullptr;
}

Result Table::handle(Context& context) const {
  const std::int64_t number = context.call.number;
  if (!has(number)) return Result::not_modelled(name_of_call(number));
  if (!context.call.started) context.call.started = context.host.clock().monotonic();
  return handlers_[number](context);
}

void add_file_calls(Table& table) {
  add_descriptor_calls(table);
  add_data_calls(table);
  add_name_calls(table);
  add_attribute_calls(table);
  add_unmodelled_calls(table);
}

}  // namespace simcheck::detail::sys
