"""First publishes: beside a plain loop, and at ten times the size."""

import http.client
import json
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import corpus
from blog import Bench, Blog
from corpus import Post
from distance import FAR_REMOTE, FAR_SITE, HOSTED, LOOPBACK, Distance
from figures import Cost, median, print_table, require
from wordpress import Site

SITES = {"Stock WordPress": False, "With the plugin": True}


def plain_loop(site: Site, posts: list[Post], distance: Distance) -> Cost:
    """One unprotected create for each post, on one connection."""
    site.reset()
    site.distance = distance
    connection = http.client.HTTPConnection(site.address)
    headers = {"Content-Type": "application/json", "Authorization": site.authorization}
    started = time.perf_counter()
    for post in posts:
        fields = {"title": post.title, "status": "publish", "content": "\n\n".join(post.html)}
        connection.request("POST", "/wp-json/wp/v2/posts", json.dumps(fields).encode(), headers)
        connection.getresponse().read()
    cost = Cost(time.perf_counter() - started)
    connection.close()
    print(f"  plain loop: {cost.time}", file=sys.stderr)
    require(site.published() == len(posts), "the loop's posts are live", cost)
    return cost


def first_publish(bench: Bench, posts: list[Post], distance: Distance, plugin: bool) -> Cost:
    blog = Blog(bench, posts)
    cost = blog.publish_all(len(posts), distance, plugin=plugin)
    blog.remove()
    return cost


def beside_the_loop(bench: Bench, count: int, other: Path | None) -> None:
    posts, rows = corpus.posts(count), []
    columns = [(name, bench, plugin) for name, plugin in SITES.items()]
    if other:
        columns.append((f"Stock WordPress, `{other.name}`", replace(bench, binary=other), False))
    # Fills PHP's code cache, so that the first to be timed does not pay for that.
    first_publish(bench, posts[:10], LOOPBACK, plugin=True)
    for distance in (LOOPBACK, FAR_SITE, HOSTED):
        loops, costs = [], defaultdict(list)
        for run in range(bench.runs):
            # A far loop is slow and, being mostly delay, steady.
            if run == 0 or distance == LOOPBACK:
                loops.append(plain_loop(bench.site, posts, distance))
            turn = run % len(columns)
            for name, build, plugin in columns[turn:] + columns[:turn]:
                print(f"{distance.name}: {name}", file=sys.stderr)
                costs[name].append(first_publish(build, posts, distance, plugin))
        loop, ours = median(loops), [median(costs[name]) for name, _, _ in columns]
        cells = [f"**{loop.seconds / cost.seconds:.1f}x**: {cost}" for cost in ours]
        rows.append([distance.name.capitalize(), loop.time, *cells])
    print_table([f"{count:,} posts", "Plain loop", *(name for name, _, _ in columns)], rows)


def tenfold(bench: Bench, count: int, *, stock: bool) -> None:
    posts, rows = corpus.posts(10 * count, terms=True), []
    remotes = (LOOPBACK, FAR_REMOTE)
    for name, plugin in SITES.items():
        if not (plugin or stock):
            continue
        print(f"{count:,} and {len(posts):,} posts: {name}", file=sys.stderr)
        few = median([first_publish(bench, posts[:count], LOOPBACK, plugin) for _ in range(bench.runs)])
        turns = [[first_publish(bench, posts, it, plugin) for it in remotes] for _ in range(bench.runs)]
        near, far = (median(list(costs)) for costs in zip(*turns, strict=True))
        for size, remote, cost, comparison in [
            (count, "local", few, ""),
            (len(posts), "local", near, f"{near.seconds / few.seconds:.1f}x"),
            (len(posts), FAR_REMOTE.name, far, f"{far.seconds / near.seconds - 1:+.0%}"),
        ]:
            pace = f"{cost.pushes * 60 / cost.seconds:.1f}"
            rows.append([name, f"{size:,}", remote, str(cost), pace, comparison])
    print_table(
        ["Site", "Posts", "Git remote", "First publish", "Pushes a minute", "Time against the row above"],
        rows,
    )
