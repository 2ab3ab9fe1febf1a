"""Every command at several sizes, to show how its cost grows."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import archive
import corpus
from blog import Blog, Cost, median
from corpus import Post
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


class Survey:
    """One blog's life, with what each command costs on the way."""

    def __init__(self, scratch: Path, site: Site, size: int) -> None:
        site.reset()
        self.scratch, self.site, self.posts = scratch, site, archive.posts(size)
        self.blog, self.edited = Blog(scratch, site, self.posts), self.posts[size // 2]
        self.costs: dict[str, Cost] = {}

    def time(
        self, folder: Path, command: str, label: str = "", prepare: Callable[[], object] = lambda: None
    ) -> None:
        """Each run gets a post of its own for POST, since a decision cannot be made twice."""

        def measure(post: Post) -> Cost:
            prepare()
            return self.blog.run(folder, *command.replace("POST", post.name).split())

        name = command.removesuffix(" --reason timing")
        self.costs[label or f"`{name}`"] = median([measure(post) for post in self.posts[-3:]])

    def edit(self, folder: Path) -> None:
        self.edited.markdown.append("One more line.")
        self.edited.write(folder / "content")

    def merge(self, change: Callable[[Path], object]) -> Path:
        self.blog.git(self.blog.writer, "pull", "--rebase")
        change(self.blog.writer)
        self.blog.merge()
        return self.blog.clone()

    def publishing(self) -> None:
        job = self.blog.clone()
        self.time(job, "plan --format json", "`plan --format json`, every post new")
        self.costs["first `publish` (one run)"] = self.blog.run(job, "publish")
        self.time(self.blog.clone(), "publish", "`publish`, nothing to do")
        job = self.merge(lambda folder: (folder / "README.md").write_text("A blog.\n"))
        self.time(job, "publish", "the same after a commit to other files")
        self.time(job, "publish", "`publish`, one edit", lambda: self.merge(self.edit))

    def reading(self) -> None:
        job = self.blog.clone()
        for command in ("reconcile", "check", "plan", "status", "log POST", "calendar", "doctor"):
            self.time(job, command)
        self.time(job, f"preview --out {self.blog.home / 'all.html'}", "`preview` of every post")

    def reviewing(self) -> None:
        clone = self.blog.clone(shallow=False)
        self.time(clone, "audit")
        self.edit(clone)
        self.blog.git(clone, "commit", "--all", "--message", "Propose an edit")
        for command in ("check", "plan", "preview"):
            self.time(clone, f"{command} --base origin/main", f"`{command} --base`")
        self.blog.git(clone, "config", "user.email", "reviewer@example.com")
        self.time(clone, "approve POST")
        self.time(clone, "hold POST --reason timing")
        self.time(clone, "release POST")
        for post in self.posts[-3:]:
            self.site.retitle(post.name)
        self.time(clone, "pull POST")
        self.time(clone, "resolve POST --forget --reason timing")
        self.time(clone, "new after-POST", "`new TITLE`")

    def adopting(self) -> None:
        for command, posts in [("import", []), ("import --bind", self.posts)]:
            other = Blog(self.scratch, self.site, posts)
            self.costs[f"`{command}` (one run)"] = other.run(other.writer, *command.split())
            shutil.rmtree(other.home)


def at_size(scratch: Path, site: Site, size: int) -> dict[str, Cost]:
    survey = Survey(scratch, site, size)
    for stage in (survey.publishing, survey.reading, survey.reviewing, survey.adopting):
        print(f"{size:,} posts: {stage.__name__}", file=sys.stderr)
        stage()
    shutil.rmtree(survey.blog.home)
    return survey.costs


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
