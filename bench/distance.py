"""How far away the site and the git remote are."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Distance:
    """Seconds added to each request, each new connection to the site, and each call to the git remote."""

    name: str
    request: float = 0
    connection: float = 0
    git_call: float = 0


LOOPBACK = Distance("loopback")
FAR_SITE = Distance("50 ms", request=0.05)
FAR_REMOTE = Distance("a second for each git call", git_call=1)
HOSTED = Distance("hosted", request=0.05, connection=0.1, git_call=1)
