"""Every command at several sizes, to show how its cost grows."""

import sys
from collections.abc import Callable
from pathlib import Path

import archive
from blog import Bench, Blog
from corpus import Post
from figures import Cost, median, print_table, require
from forge import Forge

# A run that takes longer is not repeated.
LONG_SECONDS = 2
# `rebind` makes a request for each id that has gone, so more would take minutes.
MOST_REBOUND = 2000


def table(bench: Bench, sizes: list[int], *, plugin: bool) -> None:
    columns = [Survey(bench, size, plugin).all_costs() for size in sizes]
    rows = [[command, *(str(column.get(command, "not run")) for column in columns)] for command in columns[0]]
    head = "Command, with the plugin" if plugin else "Command"
    print_table([head, *(f"{size:,} posts" for size in sizes)], rows)


class Survey:
    """One blog's life, with what each command costs on the way."""

    def __init__(self, bench: Bench, size: int, plugin: bool) -> None:
        self.bench, self.size, self.plugin = bench, size, plugin
        self.posts = archive.posts(size)
        self.blog = Blog(bench, self.posts)
        # Each run gets a post of its own, since a decision cannot be made twice.
        self.subjects = self.posts[-bench.runs :]
        self.costs: dict[str, Cost] = {}

    def all_costs(self) -> dict[str, Cost]:
        for stage in (self.publishing, self.reading, self.reviewing, self.adopting):
            print(f"{self.size:,} posts: {stage.__name__}", file=sys.stderr)
            stage()
        self.blog.remove()
        return self.costs

    def repeat(self, label: str, measure: Callable[[Post], Cost]) -> None:
        costs = []
        for post in self.subjects:
            costs.append(measure(post))
            if costs[0].seconds > LONG_SECONDS:
                break
        self.costs[label] = median(costs)

    def time(self, folder: Path, command: str, says: str, label: str = "") -> None:
        """A run that did its work prints `says`. POST stands for a post's id."""

        def measure(post: Post) -> Cost:
            cost = self.blog.run(folder, *command.replace("POST", post.name).split())
            words = says.replace("POST", post.name)
            require(words in cost.output.replace(",", ""), f"`{command}` says `{words}`", cost)
            return cost

        self.repeat(label or f"`{command}`", measure)

    def publishing(self) -> None:
        blog = self.blog
        self.time(blog.clone(), "plan --format json", "POST", "`plan --format json`, every post new")
        self.costs["first `publish`"] = blog.publish_all(self.size, plugin=self.plugin)
        job = blog.clone()
        self.repeat("`publish`, nothing to do", lambda _: blog.publish_nothing(job))
        blog.merge()
        job = blog.clone()
        self.repeat("the same after a commit to other files", lambda _: blog.publish_nothing(job))
        self.repeat("`publish`, one edit", lambda _: blog.publish_edit(self.posts[0]))

    def reading(self) -> None:
        job, size = self.blog.clone(), self.size
        self.time(job, "reconcile", f"{size} published")
        require(
            self.costs["`reconcile`"].requests > size / 100, "the site is read", self.costs["`reconcile`"]
        )
        self.time(job, "check", f"{size} posts")
        self.time(job, "plan", "Nothing to do")
        self.time(job, "status", f"{size} published")
        self.time(job, "log POST", "confirmed")
        self.time(job, "calendar --month 2015-01", self.posts[0].title, "`calendar`")
        self.time(job, "doctor", f"{size} posts")
        self.time(job, "preview", f"{size} posts", "`preview` of every post")
        self.repeat("`notify`, opening an issue", lambda _: self.notify(job))

    def notify(self, job: Path) -> Cost:
        with Forge() as forge:
            cost = self.blog.run(job, "notify", "--after", "publish", "--outcome", "failure", env=forge.env)
            forge.shutdown()
        require(len(forge.issues) == 1, "an issue is open", cost)
        cost.requests += forge.requests
        return cost

    def reviewing(self) -> None:
        clone, edited = self.blog.clone(shallow=False), self.posts[0]
        self.time(clone, "audit", "no faults")
        self.time(clone, "show POST", "POST.md")
        edited.markdown.append("A proposal.")
        edited.write(clone / "content")
        self.blog.git(clone, "commit", "--all", "--message", "Propose an edit")
        for command, says in [
            ("check", f"{self.size} posts"),
            ("plan", "A proposal."),
            ("preview", "1 post"),
        ]:
            self.time(clone, f"{command} --base origin/main", says, f"`{command} --base`")

        self.blog.git(clone, "config", "user.email", "reviewer@example.com")
        self.decide(clone, "approve POST")
        self.decide(clone, "hold POST --reason timing")
        self.decide(clone, "release POST")
        self.decide(clone, "pull POST", after_an_edit=True)
        self.decide(clone, "sync", after_an_edit=True)
        self.decide(clone, "resolve POST --forget --reason timing")
        self.time(clone, "new after-POST", "after-POST.md", "`new TITLE`")

    def decide(self, clone: Path, command: str, *, after_an_edit: bool = False) -> None:
        def measure(post: Post) -> Cost:
            if after_an_edit:
                self.bench.site.retitle(post.name)
            cost, files = commit(self.blog, clone, command.replace("POST", post.name))
            require(post.name in files, f"`{command}` commits a file for {post.name}", cost)
            return cost

        label = f"`{command.removesuffix(' --reason timing')}`"
        self.repeat(f"{label}, one edit on the site" if after_an_edit else label, measure)

    def adopting(self) -> None:
        def bind(blog: Blog, clone: Path, command: str, count: int) -> Cost:
            cost, files = commit(blog, clone, command)
            require(files.count("ledger/") >= count, f"`{command}` binds {count} posts", cost)
            return cost

        for command, posts in [("import", []), ("import --bind", self.posts)]:
            other = Blog(self.bench, posts)
            self.costs[f"`{command}`"] = bind(other, other.writer, command, self.size)
            other.remove()
        for label, count in [("ten ids changed", 10), ("every id changed", self.size)]:
            if count <= MOST_REBOUND:
                self.bench.site.renumber(count)
                clone = self.blog.clone(shallow=False)
                self.costs[f"`rebind`, {label}"] = bind(self.blog, clone, "rebind", count)


def commit(blog: Blog, clone: Path, command: str) -> tuple[Cost, str]:
    """With the names of the files that the command committed."""
    before = blog.git(clone, "rev-parse", "HEAD").strip()
    cost = blog.run(clone, *command.split())
    return cost, blog.git(clone, "diff", "--name-only", before, "HEAD")
