"""Adds entries to a ledger, and checks that it then lists each of them once.

Usage: client.py HOST [COUNT]
"""

import socket
import sys
import time


def ask(host: str, request: str) -> str:
    """Repeats a request until some reply comes, as a server may be down for a while."""
    while True:
        try:
            with socket.create_connection((host, 7000), timeout=0.5) as connection:
                connection.sendall(f"{request}\n".encode())
                reply = connection.makefile().readline()
                if reply.endswith("\n"):
                    return reply.strip()
        except OSError as error:
            print(f"{request}: {error}")
        time.sleep(0.2)


def main() -> None:
    host = sys.argv[1]
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 3
    entries = [f"{socket.gethostname()}-{number}" for number in range(count)]
    for entry in entries:
        reply = ask(host, f"add {entry}")
        print(f"add {entry}: {reply}")
        if reply != "ok":
            sys.exit(f"the server refused {entry}")
    listed = ask(host, "list").split()
    for entry in entries:
        if listed.count(entry) != 1:
            sys.exit(f"{entry} was acknowledged, and the ledger holds {listed}")


if __name__ == "__main__":
    main()
