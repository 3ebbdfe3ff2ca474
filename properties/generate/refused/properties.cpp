// Each macro turns on one mistake, which must give one error that says what to do.

#include <simcheck/property.hpp>

#ifdef UNGENERABLE_TYPE
class Socket {
 public:
  explicit Socket(int descriptor);
};
struct Connection {
  std::vector<Socket> sockets;
};
SIMCHECK_PROPERTY("connects", [](const Connection&) { return true; });
#endif

#ifdef GENERIC_PROPERTY
SIMCHECK_PROPERTY("generic", [](auto number) { return number == number; });
#endif

#ifdef PROPERTY_OF_INT
SIMCHECK_PROPERTY("compares", [](int left, int right) { return left - right; });
#endif
