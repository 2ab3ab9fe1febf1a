"""A bare remote with posts in it, and timed runs of slotpress in clones of it."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import astuple, dataclass
from pathlib import Path

from corpus import Post
from wordpress import Site


@dataclass
class Cost:
    seconds: float
    megabytes: float = 0
    requests: float = 0
    pushes: float = 0


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))


class Blog:
    def __init__(self, scratch: Path, site: Site, posts: list[Post]) -> None:
        self.site = site
        self.home = Path(tempfile.mkdtemp(dir=scratch))
        self.remote, self.writer = self.home / "remote.git", self.home / "writer"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        self.env |= {"WP_USER": "editor", "WP_APP_PASSWORD": site.password}
        settings = "[user]\nname = Writer\nemail = writer@example.com\n[gc]\nauto = 0\n"
        (self.home / ".gitconfig").write_text(settings)
        self.git(self.home, "init", "--bare", "--initial-branch=main", "remote.git")
        self.git(self.home, "init", "--initial-branch=main", "writer")
        self.git(self.writer, "remote", "add", "origin", str(self.remote))
        config = f'timezone = "Asia/Kuala_Lumpur"\n[sites.blog]\nurl = "http://{site.address}"\n'
        (self.writer / "slotpress.toml").write_text(config)
        for post in posts:
            post.write(self.writer / "content")
        self.merge()

    def git(self, folder: Path, *args: str) -> str:
        done = subprocess.run(["git", *args], cwd=folder, env=self.env, check=True, capture_output=True)
        return done.stdout.decode()

    def commit(self) -> None:
        self.git(self.writer, "add", "--all")
        self.git(self.writer, "commit", "--allow-empty", "--message", "Edit posts")

    def merge(self) -> None:
        self.commit()
        self.git(self.writer, "push", "--set-upstream", "origin", "main")

    def clone(self, *, shallow: bool = True) -> Path:
        """A fresh checkout, as CI makes. It replaces the last one."""
        folder = self.home / "job"
        shutil.rmtree(folder, ignore_errors=True)
        depth = ["--depth=1"] if shallow else []
        self.git(self.home, "clone", *depth, f"file://{self.remote}", str(folder))
        os.sync()
        return folder

    def commits(self) -> int:
        return int(self.git(self.remote, "rev-list", "--count", "main"))

    def run(self, folder: Path, *args: str) -> Cost:
        """The whole process, with the git commands that it starts."""
        commits, requests, memory = self.commits(), self.site.requests, self.home / "memory"
        command = ["/usr/bin/time", "--format=%M", f"--output={memory}", os.environ["SLOTPRESS"], *args]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=self.env, capture_output=True)
        seconds = time.perf_counter() - started
        if done.returncode:
            raise SystemExit(f"slotpress {args} failed:\n{(done.stderr + done.stdout).decode()[-2000:]}")
        megabytes = int(memory.read_text()) * 1024 / 1e6
        return Cost(seconds, megabytes, self.site.requests - requests, self.commits() - commits)
