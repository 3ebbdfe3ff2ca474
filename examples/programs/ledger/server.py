"""The ledger of server.c, with a thread for each connection and one file that it rewrites.

Usage: server.py [in-place|no-lock]
"""

import contextlib
import os
import socketserver
import sys
import threading

BUG = sys.argv[1] if len(sys.argv) > 1 else ""
LOCK: contextlib.AbstractContextManager[object] = threading.Lock()
if BUG == "no-lock":
    LOCK = contextlib.nullcontext()


def load() -> list[str]:
    try:
        with open("ledger.txt", encoding="utf-8") as file:
            return file.read().split()
    except FileNotFoundError:
        return []


def store(entries: list[str]) -> None:
    path = "ledger.txt" if BUG == "in-place" else f"new-{threading.get_native_id()}.txt"
    with open(path, "w", encoding="utf-8") as file:
        file.write(" ".join(entries))
        file.flush()
        os.fsync(file.fileno())
    os.rename(path, "ledger.txt")
    directory = os.open(".", os.O_RDONLY)
    os.fsync(directory)
    os.close(directory)


class Handler(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        for line in self.rfile:
            if not line.endswith(b"\n"):
                return
            verb, *operands = line.decode().split()
            with LOCK:
                entries = load()
                if verb == "add":
                    store(list(dict.fromkeys(entries + operands)))
            self.wfile.write(b"ok\n" if verb == "add" else f"{' '.join(entries)}\n".encode())


if __name__ == "__main__":
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    socketserver.ThreadingTCPServer(("", 7000), Handler).serve_forever()
