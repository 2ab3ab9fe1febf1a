"""The unprotected ways to do the same work."""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from blog import Cost
from corpus import Post
from wordpress import Site

M2W = """
import asyncio, sys
from m2w.up import up
folder, url, password = sys.argv[1:]
defaults = {"category": [], "tag": [], "status": "publish"}
asyncio.run(up([folder], folder + ".json", url, "editor", "", password, defaults, verbose=False))
"""


def plain_loop(site: Site, posts: list[Post]) -> Cost:
    """On one connection: an upload for each image, then one create that publishes."""
    connection = http.client.HTTPConnection(site.address)

    def send(route: str, body: bytes, headers: dict[str, str]) -> dict[str, object]:
        connection.request(
            "POST", f"/wp-json/wp/v2/{route}", body, headers | {"Authorization": site.authorization}
        )
        reply: dict[str, object] = json.load(connection.getresponse())
        return reply

    started = time.perf_counter()
    for post in posts:
        blocks = list(post.html)
        for name, image in post.images.items():
            headers = {"Content-Type": "image/png", "Content-Disposition": f'attachment; filename="{name}"'}
            blocks.append(f'<img src="{send("media", image, headers)["source_url"]}">')
        fields = {"title": post.title, "status": "publish", "content": "\n\n".join(blocks)}
        send("posts", json.dumps(fields).encode(), {"Content-Type": "application/json"})
    return Cost(time.perf_counter() - started)


def m2w(site: Site, posts: list[Post]) -> Cost:
    """Its pause between requests is off unless asked for. It reads terms from `tag` and `category`."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "posts"
        folder.mkdir()
        for post in posts:
            terms = post.terms.replace("tags:", "tag:").replace("categories:", "category:")
            (folder / f"{post.title}.md").write_text(f"---\n{terms}---\n\n" + "\n\n".join(post.markdown))
        started = time.perf_counter()
        command = [sys.executable, "-c", M2W, str(folder), f"http://{site.address}", site.password]
        subprocess.run(command, check=True, capture_output=True)
        return Cost(time.perf_counter() - started)
