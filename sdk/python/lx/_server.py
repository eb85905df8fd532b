"""The process of 'lx mcp serve', and JSON-RPC on its standard input and output."""

from __future__ import annotations

import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import IO, TypedDict, cast

# Longer than the server takes to end a session that will not stop.
_KILL_AFTER_SECONDS = 10


class LxError(Exception):
    """lx itself failed, or the shell is closed. A script's own failure is a status."""


class Output(TypedDict, total=False):
    stdout: str
    stderr: str
    status: int
    truncated: bool


class Reply(TypedDict, total=False):
    content: list[dict[str, str]]
    structuredContent: Output
    isError: bool


class Server:
    """A running server. Any thread may use it."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        self._owner = os.getpid()
        self._ids = itertools.count(1)
        self._pending: dict[int, Future[Reply]] = {}
        self._end_reason: str | None = None
        self._writing = threading.Lock()
        # Unlike a pipe, a file never fills. The reader closes it.
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        # In a process group of its own, the server outlasts a Ctrl-C that the program handles.
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        try:
            self._process = subprocess.Popen(
                command,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                start_new_session=True,
                creationflags=flags,
            )
        except OSError as error:
            self._stderr.close()
            raise LxError(f"cannot start lx: {error}") from error
        self._stdin = cast(IO[bytes], self._process.stdin)
        threading.Thread(target=self._read, name="lx", daemon=True).start()

    @contextmanager
    def request(self, method: str, params: Mapping[str, object]) -> Iterator[Future[Reply]]:
        """Sends a request, and cancels it if the block is left before the reply has come."""
        if os.getpid() != self._owner:
            raise LxError("a Shell cannot be used after a fork; open one in each process")
        number = next(self._ids)
        reply = self._pending[number] = Future()
        try:
            # The reader sets the reason and then fails what is pending, so this order misses no call.
            if self._end_reason:
                raise LxError(self._end_reason)
            self.send(id=number, method=method, params=params)
            yield reply
        finally:
            if self._pending.pop(number, None):
                self._cancel(number)

    def send(self, **message: object) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode() + b"\n"
        # If the server has gone, the reader says why.
        with self._writing, suppress(OSError):
            if not self._stdin.closed:
                self._stdin.write(line)
                self._stdin.flush()

    def close(self) -> None:
        """Stops the running scripts, and waits until the server has ended."""
        if os.getpid() != self._owner:
            return
        self._end_reason = "the shell is closed"
        for number in list(self._pending):
            self._cancel(number)
        with self._writing, suppress(OSError):
            self._stdin.close()
        if sys.platform != "win32":
            self._process.terminate()  # A fork of this program may hold the input open.
        try:
            self._process.wait(_KILL_AFTER_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _cancel(self, number: int) -> None:
        self.send(method="notifications/cancelled", params={"requestId": number})

    def _read(self) -> None:
        with self._stderr, cast(IO[bytes], self._process.stdout) as lines:
            try:
                for line in lines:
                    if line.endswith(b"\n"):  # A server that is killed may leave half of one.
                        self._receive(line)
                status = self._process.wait()
                self._stderr.seek(0)
                words = self._stderr.read().decode(errors="replace")
                how = f"signal {-status}" if status < 0 else f"status {status}"
                reason = f"lx ended with {how}\n{words}".strip()
            except (ValueError, MemoryError) as error:
                self._process.kill()
                reason = f"cannot read lx's reply: {error!r}"
        self._end_reason = self._end_reason or reason
        for number in list(self._pending):
            self._settle(number, LxError(self._end_reason))

    def _receive(self, line: bytes) -> None:
        message = json.loads(line)
        if "result" in message:
            self._settle(message["id"], message["result"])
        elif "error" in message:
            # A request too long to read is refused with no id, so it may be any of them.
            for number in [message["id"]] if message.get("id") else list(self._pending):
                self._settle(number, LxError(message["error"]["message"]))

    def _settle(self, number: int, outcome: Reply | LxError) -> None:
        with suppress(KeyError, InvalidStateError):  # The caller has given up.
            reply = self._pending.pop(number)
            if isinstance(outcome, LxError):
                reply.set_exception(outcome)
            else:
                reply.set_result(outcome)
