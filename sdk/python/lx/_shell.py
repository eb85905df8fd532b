"""Shell: its options as the server's flags, and its scripts as calls of the bash tool."""

from __future__ import annotations

import concurrent.futures
import os
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ._server import LxError, Reply, Server

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(frozen=True)
class Result:
    """What a script did."""

    stdout: str
    stderr: str
    status: int
    """The exit status: 124 at the shell's time limit, and 125 at another limit."""
    truncated: bool = False
    """Output was cut at max_output. stderr then names the file in the shell that has all of it."""


class Shell:
    """A bash with a knowledge base at /kb. Its directory, variables, functions and /tmp last until it is closed.

    Threads and tasks may share one, and their scripts run in turn.
    """

    def __init__(
        self,
        *,
        demo: bool = False,
        path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None = None,
        space: str | Sequence[str] | None = None,
        source: str | Sequence[str] | None = None,
        mcp: str | None = None,
        profile: str | os.PathLike[str] | None = None,
        url: str | None = None,
        company: str | None = None,
        token: str | None = None,
        write: Literal["none", "draft", "push"] = "none",
        author: str | None = None,
        timeout: float | None = None,
        max_output: int | None = None,
        flags: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        binary: str | os.PathLike[str] | None = None,
    ) -> None:
        """Starts lx, or raises LxError. With no source named, it mounts what 'lx sh' would.

        Args:
            demo: Mount the bundled handbook.
            path: Mount these folders.
            space: Mount these spaces of Lexiang, by id, address or name.
            source: Mount these sources that 'lx source add' has saved.
            mcp: Mount this MCP server, by URL or command.
            profile: The name or file of the profile that describes the server at mcp or url.
            url: Lexiang's endpoint, or the server of the profile.
            company: The company code that goes with a static token.
            token: The token for the server at mcp or url, or else for Lexiang. It is passed in the environment.
            write: What scripts may change: nothing, drafts, or the source too.
            author: Whose drafts the scripts write and push. By default each Shell is a new author.
            timeout: The seconds that each script has, not counting remote calls; 120 by default, and 0 for no limit.
            max_output: The most bytes of output in a result. By default none is cut.
            flags: Further flags of 'lx mcp serve', such as "--offline".
            env: Further environment variables for lx, such as LX_EMBED_MODEL. Scripts see none.
            binary: The lx to run in place of the one in this package.
        """
        options = {
            "path": path, "space": space, "source": source, "mcp": mcp, "profile": profile, "url": url,
            "company": company, "write": write, "timeout": timeout,
            # The server's own defaults suit a model, not a program: it would cut output and end an idle session.
            "max-output": "1G" if max_output is None else max_output, "session-idle": "1000000h",
        }
        command = [os.fspath(binary or _bundled_binary()), "mcp", "serve", f"--demo={bool(demo)}"]
        command += [f"--{name}={text}" for name, value in options.items() for text in _texts(name, value)]
        variables = {**os.environ, **(env or {})}
        token_variable = "LX_SOURCE_TOKEN" if profile else "LX_RESOURCES_TOKEN" if mcp else "LX_ACCESS_TOKEN"
        variables.update((token_variable, text) for text in _texts("token", token))
        variables.update(("LX_SESSION", text) for text in _texts("author", author))
        self._server = Server([*command, *flags], variables)
        # This also runs when the Shell is collected, and when the program exits.
        self._close = weakref.finalize(self, self._server.close)
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "lx-python", "version": "1"}}
        try:
            with self._server.request("initialize", hello) as reply:
                reply.result()
        except BaseException:
            self.close()
            raise
        self._server.send(method="notifications/initialized")

    def run(self, script: str, *, timeout: float | None = None) -> Result:
        """Runs a script. Put text from elsewhere into it with shlex.quote.

        After timeout seconds, or at Ctrl-C, the script is stopped, the call raises
        TimeoutError or KeyboardInterrupt, and the shell stays usable.
        """
        with self._server.request("tools/call", _call(script)) as reply:
            try:
                return _result(reply.result(timeout))
            except concurrent.futures.TimeoutError:
                raise TimeoutError(f"the script was stopped after {timeout} seconds") from None

    async def arun(self, script: str) -> Result:
        """Runs a script under asyncio. To cancel the task stops the script."""
        import asyncio  # It is slow to load, and a caller of arun has it already.

        with self._server.request("tools/call", _call(script)) as reply:
            return _result(await asyncio.wrap_future(reply))

    def close(self) -> None:
        """Stops any running script, and waits for lx's processes to end. Drafts stay."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _texts(name: str, value: object) -> list[str]:
    """Returns an option's values. An empty one is refused, since lx would fall back on the user's own login."""
    if value is None:
        return []
    values = value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
    texts = [os.fspath(one) if isinstance(one, os.PathLike) else str(one) for one in values]
    if not texts or not all(texts):
        raise ValueError(f"{name} is empty")
    return texts


def _call(script: str) -> dict[str, object]:
    return {"name": "bash", "arguments": {"command": script}}


def _result(reply: Reply) -> Result:
    output = reply.get("structuredContent")
    if output is None or reply.get("isError"):
        raise LxError((output["stderr"] if output else reply["content"][0]["text"]).strip())
    return Result(output["stdout"], output["stderr"], output["status"], output.get("truncated", False))


def _bundled_binary() -> Path:
    """Finds the lx command that was installed with this package, whatever is on the PATH."""
    name = "lx.exe" if os.name == "nt" else "lx"
    site = Path(__file__).parent.parent
    # 'pip install --target' puts it in bin, and records a wrong path. Otherwise the record is right.
    places = [site / "bin" / name]
    for record in site.glob("lx-*.dist-info/RECORD"):
        recorded = (site / line.rsplit(",", 2)[0] for line in record.read_text(encoding="utf-8").splitlines())
        places += [place for place in recorded if place.name == name]
    for place in places:
        if place.is_file():
            return place
    raise LxError("cannot start lx: its binary is missing; install the wheel again, or name one with binary=")
