"""Started by bench/run, which has the usage."""

import sys
from pathlib import Path

import first
import scale
from wordpress import Site


def main(scratch: str, part: str = "all", *sizes: str) -> None:
    if part not in ("all", "first", "scale", "history"):
        raise SystemExit(f"no part `{part}`: see the top of bench/run")
    folder = Path(scratch)
    site = Site(folder / "wordpress")
    if part in ("all", "first"):
        first.table(folder, site)
        print()
        first.heavy_images(folder, site)
        print()
    if part in ("all", "scale"):
        scale.table(folder, site, [int(size) for size in sizes] or [200, 2000, 10_000, 20_000])
        print()
    if part in ("all", "history"):
        scale.long_history(folder, site)


if __name__ == "__main__":
    main(*sys.argv[1:])
