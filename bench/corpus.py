"""Seeded posts of about 6 KB, with the mix of markup that blogs have."""

import random
import struct
import zlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path

SYLLABLES = "ka to mi ra ne so lu vi an er on is th ch pre con ing ed ly tion".split()
_words = random.Random(0)
# A few words are common and most are rare, so that the text compresses as prose does.
WORDS = ["".join(_words.choices(SYLLABLES, k=_words.randint(1, 4))) for _ in range(5000)]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


@dataclass
class Post:
    name: str
    title: str
    slot: datetime
    markdown: list[str] = field(default_factory=list)
    html: list[str] = field(default_factory=list)
    terms: str = ""
    images: dict[str, bytes] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        return f"{self.slot:%Y-%m}"

    @property
    def link(self) -> str:
        return f"[{self.title}](../{self.folder}/{self.name}.md)"

    def add(self, markdown: str, block: str, html: str) -> None:
        self.markdown.append(markdown)
        self.html.append(f"<!-- wp:{block} -->\n{html}\n<!-- /wp:{block} -->")

    def write(self, folder: Path) -> None:
        folder = folder / self.folder
        folder.mkdir(parents=True, exist_ok=True)
        body = "\n\n".join([*self.markdown, *(f"![A picture]({name})" for name in self.images)])
        front = f"title: {self.title}\nslot: {self.slot:%Y-%m-%d %H:%M}\n{self.terms}"
        (folder / f"{self.name}.md").write_text(f"---\n{front}---\n\n{body}\n")
        for name, image in self.images.items():
            (folder / name).write_bytes(image)


def words(pick: random.Random, count: int) -> str:
    return " ".join(pick.choices(WORDS, cum_weights=WEIGHTS, k=count))


def posts(count: int, *, terms: bool = False) -> list[Post]:
    return [post(number, terms) for number in range(count)]


def post(number: int, terms: bool) -> Post:
    pick = random.Random(number)

    title = f"{words(pick, 3).capitalize()} {number}"
    made = Post(title.lower().replace(" ", "-"), title, datetime(2015, 1, 1) + timedelta(hours=number))
    for section in range(3):
        heading = f"{words(pick, 3)} {section}"
        made.add(f"## {heading}", "heading", f"<h2>{heading}</h2>")
        for _ in range(4):
            start, strong, link, end = words(pick, 30), words(pick, 2), words(pick, 2), words(pick, 30)
            url = f"https://example.com/{words(pick, 1)}"
            html = f'<p>{start} <strong>{strong}</strong>, <a href="{url}">{link}</a> {end}.</p>'
            made.add(f"{start}\n**{strong}**, [{link}]({url})\n{end}.", "paragraph", html)
    code = f"{words(pick, 6)}\n{words(pick, 8)}"
    made.add(f"```sh\n{code}\n```", "code", f'<pre class="wp-block-code"><code>{code}</code></pre>')
    if terms:
        tags = ", ".join(f"tag{tag}" for tag in pick.sample(range(40), 3))
        made.terms = f"tags: [{tags}]\ncategories: [topic{pick.randrange(8)}]\n"
    return made


def png(pick: random.Random, side: int = 140) -> bytes:
    """About 20 KB of noise, too few pixels for WordPress to make thumbnails of."""

    def chunk(name: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    rows = b"".join(b"\0" + pick.randbytes(side) for _ in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(rows))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")
