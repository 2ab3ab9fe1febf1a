"""The throwaway site, behind a relay that counts requests and can delay each one."""

import asyncio
import base64
import contextlib
import json
import re
import subprocess
import threading
from pathlib import Path
from urllib.parse import urlsplit

REQUEST_LINE = re.compile(rb"(GET|POST) /\S* HTTP/1\.1\r\n")


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.password: str = json.loads((folder / "passwords.json").read_text())["editor"]
        self.authorization = "Basic " + base64.b64encode(f"editor:{self.password}".encode()).decode()
        self.port = urlsplit((folder / "sites/1/url").read_text()).port
        self.latency = 0.0
        self.requests = 0
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._relay, "127.0.0.1", 0))
        self.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def reset(self, latency: float = 0.0) -> None:
        self._script("reset")
        self.latency = latency

    def published(self) -> int:
        return int(self._script("sql", "SELECT COUNT(*) FROM wp_posts WHERE post_status = 'publish'"))

    def retitle(self, slug: str) -> None:
        """As an editor would."""
        self._script(
            "sql", f"UPDATE wp_posts SET post_title = CONCAT(post_title, '!') WHERE post_name = '{slug}'"
        )

    def _script(self, verb: str, sql: str = "") -> str:
        command = ["tests/wordpress/site", verb, str(self.folder)]
        return subprocess.run(command, input=sql, check=True, capture_output=True, text=True).stdout

    async def _relay(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        from_site, to_site = await asyncio.open_connection("127.0.0.1", self.port)
        await asyncio.gather(self._pipe(from_client, to_site), self._pipe(from_site, to_client))

    async def _pipe(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with contextlib.suppress(ConnectionError), contextlib.closing(sink):
            while data := await source.read(1 << 20):
                if REQUEST_LINE.match(data):
                    self.requests += 1
                    await asyncio.sleep(self.latency)
                sink.write(data)
                await sink.drain()
