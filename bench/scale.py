"""Every command at several sizes, to show how its cost grows."""

import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import corpus
from blog import Blog, Cost, median

from wordpress import Site


def table(scratch: Path, site: Site, sizes: list[int]) -> None:
    columns = [at_size(scratch, site, size) for size in sizes]
    print("| Command | " + " | ".join(f"{size:,} posts" for size in sizes) + " |")
    print("|---" * (len(sizes) + 1) + "|")
    for command in columns[0]:
        print(f"| {command} | " + " | ".join(cell(column[command]) for column in columns) + " |", flush=True)


def cell(cost: Cost) -> str:
    time = f"{cost.seconds * 1000:.0f} ms" if cost.seconds < 1 else f"{cost.seconds:.1f} s"
    traffic = [
        f"{count} {name}" for count, name in [(cost.requests, "req"), (cost.pushes, "pushes")] if count
    ]
    return ", ".join([time, f"{cost.megabytes:.0f} MB", *traffic])


def thrice(measure: Callable[[], Cost]) -> Cost:
    return median([measure() for _ in range(3)])


def at_size(scratch: Path, site: Site, size: int) -> dict[str, Cost]:
    site.reset()
    posts = corpus.posts(size, terms=True)
    blog, edited = Blog(scratch, site, posts), posts[size // 2]
    costs = {"first `publish` (one run)": blog.run(blog.clone(), "publish")}
    job = blog.clone()

    def in_job(*commands: str) -> dict[str, Cost]:
        def measure(command: str) -> Cost:
            return thrice(lambda: blog.run(job, *command.replace("POST", edited.name).split()))

        return {f"`{command}`": measure(command) for command in commands}

    def edit() -> None:
        blog.git(blog.writer, "pull", "--rebase")
        edited.markdown.append("One more line.")
        edited.write(blog.writer / "content")

    def publish_one_edit() -> Cost:
        edit()
        blog.merge()
        return blog.run(blog.clone(), "publish")

    def import_all() -> Cost:
        empty = Blog(scratch, site, [])
        cost = empty.run(empty.writer, "import")
        shutil.rmtree(empty.home)
        return cost

    costs["`publish`, nothing to do"] = in_job("publish")["`publish`"]
    costs |= in_job("check", "status", "plan", "log POST", "calendar", "reconcile")
    costs["`preview` of every post"] = thrice(
        lambda: blog.run(job, "preview", "--out", str(blog.home / "all.html"))
    )
    costs["`publish`, one edit"] = thrice(publish_one_edit)
    job = blog.clone(shallow=False)
    edited.markdown.append("A proposal.")
    edited.write(job / "content")
    costs |= in_job("check --base origin/main", "plan --base origin/main", "audit")
    costs |= in_job("hold POST --reason timing")
    costs["`import` (one run)"] = import_all()
    shutil.rmtree(blog.home)
    return costs


def long_history(scratch: Path, site: Site, commits: int = 10_000) -> None:
    """Replays a real ledger's changes with one file to a commit."""
    site.reset()
    blog = Blog(scratch, site, corpus.posts(commits // 4))
    blog.run(blog.clone(), "publish")
    changes = blog.git(blog.remote, "log", "--reverse", "--format=", "--raw", "--no-abbrev", "--", "ledger")
    stream = "reset refs/heads/slow\nfrom " + blog.git(blog.writer, "rev-parse", "HEAD")
    for change in changes.splitlines():
        blob, path = change.split()[3], change.split("\t")[1]
        stream += "commit refs/heads/slow\ncommitter Runner <runner@example.com> 0 +0000\ndata 0\n"
        stream += f"M 100644 {blob} {path}\n"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=blog.remote, input=stream.encode(), check=True)
    blog.git(blog.remote, "branch", "--force", "main", "slow")
    job = blog.clone(shallow=False)
    print(
        f"`audit` over {blog.commits() - 1:,} ledger commits: {cell(thrice(lambda: blog.run(job, 'audit')))}"
    )
