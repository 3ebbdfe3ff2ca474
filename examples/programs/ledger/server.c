// A ledger of entries, kept in a log on disk. Each request and each reply is one line:
//
//     add ENTRY    ok               Adding an entry again changes nothing.
//     list         ENTRY ENTRY ...
//
// Usage: ledger-server [--port N] [--bug no-sync|torn-tail|whole-reads]

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { max_connections = 64, max_line = 256, max_ledger = 65536 };

static const char* bug = "";
static int log_file;
static char ledger[max_ledger] = "\n";  // Every entry stands between two line breaks.

static int has_bug(const char* name) { return strcmp(bug, name) == 0; }

static void require(int holds, const char* what) {
  if (holds) return;
  perror(what);
  exit(1);
}

static void recover(void) {
  log_file = open("ledger.log", O_RDWR | O_CREAT | O_APPEND, 0644);
  require(log_file >= 0, "open");
  require(read(log_file, ledger + 1, max_ledger - 2) >= 0, "read");
  // A crash may have cut the last entry short. It was never acknowledged, so it can go.
  char* end = strrchr(ledger, '\n');
  if (!has_bug("torn-tail")) {
    end[1] = '\0';
    require(ftruncate(log_file, end - ledger) == 0, "ftruncate");
  }
  // After a kill the log may be only in the cache, and we are about to vouch for it.
  require(fsync(log_file) == 0, "fsync");
  printf("recovered %zu bytes\n", strlen(ledger) - 1);
}

static void add(const char* entry) {
  char line[max_line + 2];
  snprintf(line, sizeof line, "\n%s\n", entry);
  if (strstr(ledger, line) != NULL) return;
  require(strlen(ledger) + strlen(line) < max_ledger, "the ledger is full");
  require(write(log_file, entry, strlen(entry)) > 0 && write(log_file, "\n", 1) > 0, "write");
  if (!has_bug("no-sync")) require(fsync(log_file) == 0, "fsync");
  strcat(ledger, line + 1);
}

static void answer(int connection, const char* request) {
  static char reply[max_ledger + 1];
  strcpy(reply, "error\n");
  if (strncmp(request, "add ", 4) == 0 && request[4] != '\0') {
    add(request + 4);
    strcpy(reply, "ok\n");
  } else if (strcmp(request, "list") == 0) {
    strcpy(reply, ledger + 1);
    for (char* next = reply; (next = strchr(next, '\n')) != NULL;) *next = ' ';
    strcat(reply, "\n");
  }
  send(connection, reply, strlen(reply), MSG_NOSIGNAL);
}

// Returns 0 once the connection has ended. `pending` holds the start of its next request.
static int serve(int connection, char* pending) {
  const size_t kept = has_bug("whole-reads") ? 0 : strlen(pending);
  const ssize_t count = read(connection, pending + kept, max_line - 1 - kept);
  if (count <= 0) return 0;
  pending[kept + count] = '\0';
  for (char* end; (end = strchr(pending, '\n')) != NULL;) {
    *end = '\0';
    answer(connection, pending);
    memmove(pending, end + 1, strlen(end + 1) + 1);
  }
  return 1;
}

static int listen_on(int port) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int on = 1;
  const struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  require(bind(listener, (const struct sockaddr*)&address, sizeof address) == 0, "bind");
  require(listen(listener, max_connections) == 0, "listen");
  return listener;
}

int main(int argc, char** argv) {
  static struct pollfd sockets[max_connections];
  static char pending[max_connections][max_line];
  int port = 7000;
  for (int i = 1; i + 1 < argc; i += 2) {
    if (strcmp(argv[i], "--port") == 0) port = (int)strtol(argv[i + 1], NULL, 10);
    if (strcmp(argv[i], "--bug") == 0) bug = argv[i + 1];
  }
  recover();
  sockets[0] = (struct pollfd){.fd = listen_on(port), .events = POLLIN};
  for (nfds_t count = 1;;) {
    require(poll(sockets, count, -1) > 0, "poll");
    for (nfds_t i = count - 1; i > 0; --i) {
      if (sockets[i].revents == 0 || serve(sockets[i].fd, pending[i])) continue;
      close(sockets[i].fd);
      sockets[i] = sockets[--count];
      memmove(pending[i], pending[count], max_line);
    }
    if (sockets[0].revents != 0 && count < max_connections) {
      pending[count][0] = '\0';
      sockets[count++] = (struct pollfd){.fd = accept(sockets[0].fd, NULL, NULL), .events = POLLIN};
    }
  }
}
