#include "database.hpp"
#include "vfs.hpp"

SIMCHECK_MODEL(sqlite::Database<sqlite::Vfs>, "sqlite")
    .summary("Debian's SQLite, unmodified, under power loss");
