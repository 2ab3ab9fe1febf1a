"""A bare remote with posts in it, and timed runs of slotpress in clones of it."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from corpus import Post
from distance import LOOPBACK, Distance
from figures import Cost, require
from wordpress import Site


@dataclass(frozen=True)
class Bench:
    scratch: Path
    site: Site
    binary: Path
    runs: int


class Blog:
    def __init__(self, bench: Bench, posts: list[Post]) -> None:
        self.site, self.binary = bench.site, bench.binary
        self.home = Path(tempfile.mkdtemp(dir=bench.scratch))
        self.remote, self.writer, self.calls = (self.home / it for it in ("remote.git", "writer", "calls"))
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        self.env |= {"WP_USER": "editor", "WP_APP_PASSWORD": self.site.password}
        settings = "[user]\nname = Writer\nemail = writer@example.com\n[gc]\nauto = 0\n"
        (self.home / ".gitconfig").write_text(settings)
        self.git(self.home, "init", "--bare", "--initial-branch=main", "remote.git")
        self.git(self.home, "init", "--initial-branch=main", "writer")
        self.git(self.writer, "remote", "add", "origin", str(self.remote))
        config = f'timezone = "Asia/Kuala_Lumpur"\n[sites.blog]\nurl = "http://{self.site.address}"\n'
        (self.writer / "slotpress.toml").write_text(config)
        for post in posts:
            post.write(self.writer / "content")
        self._push()

    def git(self, folder: Path, *args: str) -> str:
        done = subprocess.run(["git", *args], cwd=folder, env=self.env, check=True, capture_output=True)
        return done.stdout.decode()

    def merge(self, *posts: Post) -> None:
        """A commit by somebody else, with these new or changed posts."""
        self.git(self.writer, "pull", "--rebase")
        for post in posts:
            post.write(self.writer / "content")
        self._push()

    def _push(self) -> None:
        with (self.writer / "README.md").open("a") as readme:
            readme.write("A blog.\n")
        self.git(self.writer, "add", "--all")
        self.git(self.writer, "commit", "--message", "Edit the blog")
        self.git(self.writer, "push", "--set-upstream", "origin", "main")

    def clone(self, distance: Distance = LOOPBACK, *, shallow: bool = True) -> Path:
        """A fresh checkout, as CI makes, from which everything is that far. It replaces the last one."""
        folder = self.home / "job"
        shutil.rmtree(folder, ignore_errors=True)
        depth = ["--depth=1"] if shallow else []
        self.git(self.home, "clone", *depth, f"file://{self.remote}", str(folder))
        pause = f"sleep {distance.git_call} && " if distance.git_call else ""
        for side, call in [("upload", "read"), ("receive", "push")]:
            server = f"echo {call} >>{shlex.quote(str(self.calls))} && {pause}exec git {side}-pack"
            self.git(folder, "config", f"remote.origin.{side}pack", server)
        self.site.distance = distance
        os.sync()
        return folder

    def run(self, folder: Path, *args: str, env: dict[str, str] | None = None) -> Cost:
        """The whole process, with the git commands that it starts."""
        self.calls.write_text("")
        requests, usage = self.site.requests, self.home / "usage"
        command = [
            "/usr/bin/time",
            "--quiet",
            "--format=%M %U %S",
            f"--output={usage}",
            str(self.binary),
            *args,
        ]
        # A file, since Python takes longer to drain a pipe than slotpress takes to fill it.
        with tempfile.TemporaryFile("w+", dir=self.home) as stdout:
            started = time.perf_counter()
            done = subprocess.run(
                command,
                cwd=folder,
                env=self.env | (env or {}),
                stdout=stdout,
                stderr=subprocess.PIPE,
                text=True,
            )
            seconds = time.perf_counter() - started
            stdout.seek(0)
            output = done.stderr + stdout.read()
        kibibytes, user, system = map(float, usage.read_text().split())
        calls = self.calls.read_text().split()
        cost = Cost(
            seconds,
            processor_seconds=user + system,
            megabytes=kibibytes * 1024 / 1e6,
            requests=self.site.requests - requests,
            pushes=calls.count("push"),
            git_calls=len(calls),
            output=output,
        )
        print(f"  {' '.join(args)}: {cost}, {cost.processor_seconds:.2f} s of CPU", file=sys.stderr)
        require(done.returncode == 0, f"`{' '.join(args)}` exits 0", cost)
        return cost

    def publish_all(self, count: int, distance: Distance = LOOPBACK, *, plugin: bool) -> Cost:
        """The first publish, on an empty site."""
        self.site.reset(plugin=plugin)
        cost = self.run(self.clone(distance), "publish")
        require(self.site.published() == count and cost.pushes, f"{count} posts are recorded and live", cost)
        require(not plugin or self.site.count("wp_slotpress_keys") >= count, "the plugin was used", cost)
        return cost

    def publish_edit(self, post: Post, distance: Distance = LOOPBACK) -> Cost:
        line = f"Afterthought {len(post.markdown)}."
        post.markdown.append(line)
        self.merge(post)
        cost = self.run(self.clone(distance), "publish")
        require(self.site.published(line) == 1, "the edit is live", cost)
        return cost

    def publish_nothing(self, job: Path) -> Cost:
        cost = self.run(job, "publish")
        require(cost.git_calls and not cost.traffic, "the run asks the remote, and does no more", cost)
        return cost

    def remove(self) -> None:
        shutil.rmtree(self.home)
