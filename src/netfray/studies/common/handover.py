"""How a job's command hands its work to the launcher (see launcher.py), and waits for the outcome.

Every job imports this file, so it imports little itself.
"""

import json
import os
import signal
import socket
import sys

ADDRESS_VARIABLE = "NETFRAY_LAUNCHER"  # the path of its socket, in a folder that only this user can enter


def hand_over(arguments: list[str]) -> int | None:
    """Let the launcher run a job, and return the job's exit status. Return None if there is no launcher."""
    if ADDRESS_VARIABLE not in os.environ:
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(os.environ[ADDRESS_VARIABLE])
        except OSError:
            return None
        # Ctrl-C reaches the job too, and Snakemake should wait until it has tidied up.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        request = {"arguments": arguments, "environment": dict(os.environ), "folder": os.getcwd()}  # noqa: PTH109
        try:
            connection.sendall(json.dumps(request).encode() + b"\n")
            status = connection.recv(1)
        except ConnectionError:
            status = b""
    if not status:
        print(f"A job of {arguments[0]} was killed or crashed; the machine may be out of memory.", file=sys.stderr)
        return 1
    return status[0]
