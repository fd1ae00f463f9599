"""Fails a write in the scheduler or each worker at ADDRESS, and prints who then still answers."""

import socket
import sys

import distributed
from distributed.comm import connect


async def ask_beside_a_broken_connection(dask_scheduler=None, dask_worker=None):
    server = dask_scheduler or dask_worker
    broken, sound = [await connect(server.address, **server.connection_args) for _ in range(2)]
    # The next write then fails as one to a dead peer does, but with no race to win.
    socket.socket.shutdown(broken.stream.socket, socket.SHUT_WR)
    await broken.write({"op": "identity"})
    assert broken.stream.closed()
    await sound.write({"op": "identity"})
    answer = await sound.read()
    await sound.close()
    return answer["type"]


if __name__ == "__main__":
    address, role = sys.argv[1:]
    with distributed.Client(address) as client:
        if role == "Scheduler":
            print(client.run_on_scheduler(ask_beside_a_broken_connection))
        else:
            print(*client.run(ask_beside_a_broken_connection).values())
