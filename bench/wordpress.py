"""The throwaway site, behind a relay that counts requests and can delay them."""

import asyncio
import base64
import contextlib
import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from distance import LOOPBACK

SCRIPT = Path(__file__).resolve().parent.parent / "tests/wordpress/site"
REQUEST_LINE = re.compile(rb"[A-Z]+ /\S* HTTP/1\.1\r\n")


class Site:
    def __init__(self, folder: Path, plugin: bytes) -> None:
        self.folder, self.plugin = folder, plugin
        self.password: str = json.loads((folder / "passwords.json").read_text())["editor"]
        self.authorization = "Basic " + base64.b64encode(f"editor:{self.password}".encode()).decode()
        self.port = urlsplit((folder / "sites/1/url").read_text()).port
        self.distance = LOOPBACK
        self.requests = 0
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._relay, "127.0.0.1", 0))
        self.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def reset(self, *, plugin: bool = False) -> None:
        self._script("reset")
        self.distance = LOOPBACK
        if plugin:
            file = self.folder / "sites/1/wp-content/mu-plugins/slotpress.php"
            file.write_bytes(self.plugin)
            # PHP does not cache the code of a file that has just been written.
            os.utime(file, (1, 1))

    def published(self, words: str = "") -> int:
        """The live posts that have these words."""
        where = f"post_status = 'publish' AND INSTR(post_content, '{words}')"
        return self.count(f"wp_posts WHERE {where}")

    def count(self, rows: str) -> int:
        return int(self._script("sql", f"SELECT COUNT(*) FROM {rows}"))

    def retitle(self, slug: str) -> None:
        """As an editor would."""
        changes = (
            "post_title = CONCAT(post_title, '!'), post_modified = NOW(), post_modified_gmt = UTC_TIMESTAMP()"
        )
        self._script("sql", f"UPDATE wp_posts SET {changes} WHERE post_name = '{slug}'")

    def renumber(self, count: int) -> None:
        """Gives that many posts other ids, as making them anew does."""
        statements = f"""
            CREATE TEMPORARY TABLE moved SELECT ID FROM wp_posts WHERE post_type = 'post' LIMIT {count};
            UPDATE wp_postmeta JOIN moved ON post_id = ID SET post_id = ID + 1e6;
            UPDATE wp_term_relationships JOIN moved ON object_id = ID SET object_id = ID + 1e6;
            UPDATE wp_posts JOIN moved USING (ID) SET wp_posts.ID = moved.ID + 1e6"""
        self._script("sql", statements)

    def _script(self, verb: str, sql: str = "") -> str:
        return subprocess.check_output([SCRIPT, verb, self.folder], input=sql, text=True)

    async def _relay(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        await asyncio.sleep(self.distance.connection)
        from_site, to_site = await asyncio.open_connection("127.0.0.1", self.port)
        await asyncio.gather(self._pipe(from_client, to_site), self._pipe(from_site, to_client))

    async def _pipe(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with contextlib.suppress(ConnectionError), contextlib.closing(sink):
            while data := await source.read(1 << 20):
                if REQUEST_LINE.match(data):
                    self.requests += 1
                    await asyncio.sleep(self.distance.request)
                sink.write(data)
                await sink.drain()


@contextlib.contextmanager
def running(folder: Path, binary: Path) -> Iterator[Site]:
    """A site that can be given the plugin of this binary."""
    if subprocess.run([SCRIPT, "ready"]).returncode:
        sys.exit("Run tests/run once: it installs WordPress.")
    try:
        subprocess.run([SCRIPT, "up", folder], stdout=sys.stderr, check=True)
        yield Site(folder, subprocess.check_output([binary, "plugin"]))
    finally:
        subprocess.run([SCRIPT, "down", folder], check=True)
