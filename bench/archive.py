"""A blog of many years, as the scale benchmark reads it: uneven posts that link to each other."""

import random

import corpus
from corpus import Post

RARE_TAGS = 3000
POSTS_PER_IMAGE = 50


def posts(count: int) -> list[Post]:
    made = corpus.posts(count, terms=True)
    for number, post in enumerate(made):
        vary(post, made[max(0, number - 500) : number], random.Random(-number))
    return made


def vary(post: Post, earlier: list[Post], pick: random.Random) -> None:
    def words(count: int) -> str:
        return corpus.words(pick, count)

    extras = [
        "\n".join(f"- {words(7)}\n  - *{words(3)}*" for _ in range(3)),
        "| One | Two |\n|---|--:|\n" + "\n".join(f"| {words(2)} | {row} |" for row in range(5)),
        f"> {words(25)}[^1]\n\n[^1]: {words(8)}",
        f"<details><summary>{words(2)}</summary>{words(20)} &amp; <code>{words(1)}</code></details>",
        "".join(chr(0x4E00 + pick.randrange(2000)) for _ in range(120)) + "。",
    ]
    # Most posts are shorter than the mean, and a few are ten times as long.
    length = max(2, round(len(post.markdown) * pick.lognormvariate(-0.5, 0.8)))
    paragraphs = [f"{words(30)} **{words(2)}**\n{words(35)}." for _ in range(length - len(post.markdown))]
    post.markdown = post.markdown[:length] + paragraphs + pick.sample(extras, 2)
    if linked := pick.sample(earlier, min(len(earlier), pick.randrange(3))):
        post.markdown.append(f"See also {', '.join(target.link for target in linked)}.")
    if pick.randrange(4) == 0:
        post.terms = post.terms.replace("tags: [", f"tags: [rare{int(RARE_TAGS ** pick.random())}, ")
    if pick.randrange(POSTS_PER_IMAGE) == 0:
        post.images = {f"{post.name}.png": corpus.png(pick)}
