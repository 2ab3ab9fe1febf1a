"""First publishes, beside what people use today."""

import random
from collections.abc import Callable
from pathlib import Path

import corpus
import rivals
from blog import Blog, Cost, median
from wordpress import Site

Rival = Callable[[Site, list[corpus.Post]], Cost]


def table(scratch: Path, site: Site) -> None:
    print("| First publish | Rival | slotpress | Faster by | Requests | Pushes | Memory |")
    print("|---|---|---|---|---|---|---|")
    plain, tagged = corpus.posts(200), corpus.posts(200, terms=True)
    cases: list[tuple[str, list[corpus.Post], float, Rival]] = [
        ("200 posts, loopback", plain, 0, rivals.plain_loop),
        ("200 posts, 50 ms", plain, 0.05, rivals.plain_loop),
        ("200 posts with tags and categories, loopback", tagged, 0, rivals.m2w),
        ("100 posts with 3 images each, 50 ms", corpus.posts(100, images=3), 0.05, rivals.plain_loop),
    ]
    for name, posts, latency, rival in cases:
        rounds = [one_round(scratch, site, posts, latency, rival) for _ in range(3)]
        theirs, ours = median([pair[0] for pair in rounds]), median([pair[1] for pair in rounds])
        print(
            f"| {name} | {rival.__name__.replace('_', ' ')}, {theirs.seconds:.1f} s | {ours.seconds:.2f} s "
            f"| {theirs.seconds / ours.seconds:.1f}x | {ours.requests} | {ours.pushes} "
            f"| {ours.megabytes:.0f} MB |",
            flush=True,
        )


def heavy_images(scratch: Path, site: Site) -> None:
    """Shows that images are not all held at once."""
    posts, pick = corpus.posts(100, images=3), random.Random(0)
    for post in posts:
        post.images = {name: corpus.png(pick, padding=1_000_000) for name in post.images}
    site.reset()
    blog = Blog(scratch, site, posts)
    cost = blog.run(blog.clone(), "publish")
    print(f"100 posts with 3 images of 1 MB each, loopback: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


def one_round(
    scratch: Path, site: Site, posts: list[corpus.Post], latency: float, rival: Rival
) -> tuple[Cost, Cost]:
    def on_empty_site(publish: Callable[[], Cost]) -> Cost:
        site.reset(latency)
        cost = publish()
        if site.published() != len(posts):
            raise SystemExit(f"{site.published()} of {len(posts)} posts were published")
        return cost

    blog = Blog(scratch, site, posts)
    job = blog.clone()
    return on_empty_site(lambda: rival(site, posts)), on_empty_site(lambda: blog.run(job, "publish"))
