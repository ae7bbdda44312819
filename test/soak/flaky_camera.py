"""Serves an MPEG-TS file as a camera over HTTP, as fast as it is read, and fails in several ways.

usage: flaky_camera.py FILE TIMES
Prints its port, sends the file so many times, and ends when vflow has come for more.
"""

import contextlib
import socket
import sys
from pathlib import Path


def accept(server: socket.socket, status: str) -> socket.socket:
    client, _ = server.accept()
    with client.makefile("rb") as request:
        while request.readline().strip():
            pass
    client.sendall(f"HTTP/1.1 {status}\r\n\r\n".encode())
    return client


def main() -> None:
    video, times = Path(sys.argv[1]).read_bytes(), int(sys.argv[2])
    with socket.create_server(("127.0.0.1", 0)) as server:
        print(server.getsockname()[1], flush=True)
        for n in range(times):
            if n % 10 == 0:
                accept(server, "503 Starting").close()
            with accept(server, "200 OK") as client:
                client.sendall(video[: len(video) - n % 3 * 100])  # mostly within a packet
                if n % 50 == 25:
                    with contextlib.suppress(ConnectionResetError):
                        client.recv(1)  # stalls until vflow hangs up
        accept(server, "503 Stopping").close()


main()
