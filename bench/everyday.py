"""What a blog's usual CI jobs cost at the hosted distance."""

import random
import sys

import corpus
from blog import Bench, Blog
from distance import HOSTED
from figures import Cost, print_table, require
from first import SITES


def table(bench: Bench, count: int) -> None:
    rows = []
    for site, plugin in SITES.items():
        print(f"everyday: {site}", file=sys.stderr)
        for work, cost in one_day(bench, count, plugin).items():
            rows.append([site, work, cost.time, str(cost.pushes), str(cost.git_calls), str(cost.requests)])
    print_table(["Site", "Work", "Time", "Pushes", "All git calls", "Requests"], rows)


def one_day(bench: Bench, count: int, plugin: bool) -> dict[str, Cost]:
    *earlier, post = corpus.posts(count + 1, terms=True)
    blog, site, pick = Blog(bench, earlier), bench.site, random.Random(0)
    blog.publish_all(count, plugin=plugin)
    terms = site.count("wp_terms")

    post.terms = "tags: [harbour, ferries]\ncategories: [Travel]\n"
    post.images = {f"view-{number}.png": corpus.png(pick) for number in range(3)}
    post.markdown.append(f"This follows {earlier[-1].link}.")
    blog.merge(post)
    new = blog.run(blog.clone(HOSTED), "publish")
    require(site.published("This follows") == 1, "the post is live", new)
    require(site.count("wp_posts WHERE post_type = 'attachment'") == 3, "it has three images", new)
    require(site.count("wp_terms") == terms + 3, "it has three new terms", new)

    costs = {
        "A post with three images and new terms": new,
        "One edit": blog.publish_edit(post, HOSTED),
        "Nothing to do": blog.publish_nothing(blog.clone(HOSTED)),
    }
    blog.remove()
    return costs
