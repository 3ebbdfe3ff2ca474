#include <simcheck/tools/commands/dispatch.hpp>

int main(int argc, char** argv) { return simcheck::detail::commands::run_commands(argc, argv); }
