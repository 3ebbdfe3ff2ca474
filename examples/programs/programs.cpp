#include <simcheck/programs.hpp>

SIMCHECK_MODEL(simcheck::Commands, "programs")
    .summary("Your own servers and clients, unmodified, from their command lines")
    .only_by_name();
