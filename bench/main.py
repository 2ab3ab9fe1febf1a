"""Times slotpress against a throwaway real WordPress. Tables go to stdout, and each run to stderr."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import everyday
import first
import scale
import wordpress
from blog import Bench

PROJECT = Path(__file__).resolve().parent.parent
PARTS = ["first", "everyday", "large", "scale"]
HELP = """parts:
  first      a first publish beside a plain loop, at three distances
  everyday   a new post, an edit and nothing to do, at the hosted distance
  large      a first publish of ten times the posts, with a near and a far git remote
  scale      every command at several sizes

WORDPRESS names a WordPress source folder other than Debian's."""


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/run", description=__doc__, epilog=HELP, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="default: all")
    add("--binary", type=Path, default=os.getenv("SLOTPRESS"), help="default: SLOTPRESS, or a release build")
    add("--beside", type=Path, metavar="BINARY", help="first: another build, for a column of its own")
    add("--posts", type=int, default=200, help="first, everyday, large: default 200")
    add("--sizes", type=int, nargs="+", default=[200, 2000, 10_000], help="scale: default 200 2000 10000")
    add("--stock", action="store_true", help="large: also use a site without the plugin")
    add("--plugin", action="store_true", help="scale: use a site with the plugin")
    add("--runs", type=int, default=3, help="take the median of this many; default 3")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part {', '.join(unknown)}: choose from {', '.join(PARTS)}")
    if not 1 <= given.runs <= 9 or min(given.posts, *given.sizes) < 10:
        parser.error("give 1 to 9 runs, and at least 10 posts")
    for binary in filter(None, [given.binary, given.beside]):
        if not (binary.is_file() and os.access(binary, os.X_OK)):
            parser.error(f"{binary} is not a program")
    return given


def build() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=PROJECT, check=True)
    return PROJECT / "target/release/slotpress"


def main() -> None:
    given = options()
    binary = (given.binary or build()).resolve()
    if not Path("/usr/bin/time").exists():
        subprocess.run([PROJECT / "tests/install", "time"], stdout=sys.stderr, check=True)
    # So that the servers are stopped then too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with tempfile.TemporaryDirectory(prefix="slotpress.") as scratch:
        with wordpress.running(Path(scratch) / "wordpress", binary) as site:
            bench = Bench(Path(scratch), site, binary, given.runs)
            for part in given.parts or PARTS:
                started = time.monotonic()
                match part:
                    case "first":
                        first.beside_the_loop(bench, given.posts, given.beside and given.beside.resolve())
                    case "everyday":
                        everyday.table(bench, given.posts)
                    case "large":
                        first.tenfold(bench, given.posts, stock=given.stock)
                    case "scale":
                        scale.table(bench, sorted(given.sizes), plugin=given.plugin)
                print(f"`{part}` took {time.monotonic() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
