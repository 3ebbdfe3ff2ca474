#include <sys/syscall.h>

#include <simcheck/core/systems/linux/files/paths.hpp>
#include <simcheck/core/systems/linux/groups.hpp>

namespace simcheck::detail::sys {
namespace {

/// Above the number of every call that Linux has for x86-64.
constexpr int call_numbers = 512;

Result refuse_on_path(Context& context) {
  if (resolve(context).is_native()) return Result::native();
  return Result::not_modelled(name_of_call(context.call.number));
}

template <std::size_t... Descriptor>
Result refuse_on_descriptors(Context& context) {
  if (((descriptor_operand(context, Descriptor).otherwise.kind == Result::Kind::native) && ...)) {
    return Result::native();
  }
  return Result::not_modelled(name_of_call(context.call.number));
}

}  // namespace

void add_unmodelled_calls(Table& table) {
  for (int number = 0; number < call_numbers; ++number) {
    if (!table.has(number) && !path_operands(number).empty()) table.add(number, refuse_on_path);
  }
  for (const int number :
       {SYS_getdents, SYS_fsetxattr, SYS_fgetxattr, SYS_flistxattr, SYS_fremovexattr}) {
    table.add(number, refuse_on_descriptors<0>);
  }
  table.add(SYS_splice, refuse_on_descriptors<0, 2>);
}

}  // namespace simcheck::detail::sys
