"""Hardening against its targets, simple rules and TIGER's defences. All scores come from seeds that chose nothing.

./run python benchmarks/hardening.py DATA [PART...] [--networks NAME...] [--effort X] [--tiger PYTHON]

DATA holds hardening/, field/ and networks/ with the files that the parts name. PYTHON is an interpreter that has
graph-tiger installed; without it, the part tiger is left out.
"""

import argparse
import logging
import time
from functools import partial
from pathlib import Path

import hardening_add
import hardening_fortify
import hardening_rewire
import hardening_tiger

PARTS = hardening_rewire.PARTS | hardening_add.PARTS | hardening_fortify.PARTS


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", choices=[*PARTS, "tiger"], help="by default all")
    parser.add_argument("--networks", nargs="+", help="only those of these names")
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--tiger", metavar="PYTHON")
    arguments = parser.parse_args()
    if "tiger" in arguments.parts and not arguments.tiger:
        parser.error("the part tiger needs --tiger PYTHON")
    logging.getLogger("netfray").setLevel(logging.ERROR)

    parts = dict(PARTS)
    if arguments.tiger:
        parts["tiger"] = partial(hardening_tiger.beside_tiger, arguments.tiger)
    for name in arguments.parts or parts:
        start = time.perf_counter()
        table = parts[name](arguments.data, arguments.networks, arguments.effort)
        if len(table):
            print(f"\n{name} ({time.perf_counter() - start:.0f} s)")
            print(table.to_string(float_format="{:.4g}".format), flush=True)


if __name__ == "__main__":
    main()
