"""Tests of the installed wheel, on Linux. 'go test ./internal/dev/release' installs it and runs them."""

import asyncio
import http.server
import os
import random
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from lx import LxError, Result, Shell

BINARY = Path(sys.prefix, "bin", "lx").resolve()


def processes() -> dict[int, str]:
    """Returns the command line of each process that runs this installation's binary."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (folder / "exe").readlink() == BINARY:
                found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ")
    return found


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)


def find(role: str) -> list[int]:
    return [pid for pid, command in processes().items() if f" mcp {role} " in command]


class ShellTest(unittest.TestCase):
    def tearDown(self) -> None:
        self.assertEqual(processes(), {})

    def test_results_and_state(self) -> None:
        with Shell(demo=True) as shell:
            self.assertTrue(processes())
            self.assertEqual(shell.run("cd 产品手册; x=甲; echo 乙 >/tmp/f; echo 错 >&2; (exit 3)"), Result("", "错\n", 3))
            self.assertEqual(shell.run("echo $PWD $x; cat /tmp/f"), Result("/kb/产品手册 甲\n乙\n", "", 0))
            self.assertIn("U+FFFD", shell.run(r"printf '\377'").stderr)
        shell.close()
        with self.assertRaisesRegex(LxError, "closed"):
            shell.run("true")

    def test_any_text_comes_back_to_its_own_thread(self) -> None:
        choose = random.Random(1).choices
        texts = ["".join(choose("a '\"\\$`\n\r\t超😀\u2028\x1b", k=size**3)) for size in range(40)]
        with Shell(demo=True) as shell, ThreadPoolExecutor(8) as threads:
            self.assertEqual(list(threads.map(lambda text: shell.run(f"printf %s {shlex.quote(text)}").stdout, texts)), texts)

    def test_write_modes(self) -> None:
        with tempfile.TemporaryDirectory(prefix="文档 ") as folder:
            page = Path(folder, "页.md")
            with Shell(path=Path(folder)) as shell:
                self.assertIn("Read-only", shell.run("echo 新 >页.md").stderr)
            with Shell(path=folder, write="draft", author="app") as shell:
                self.assertNotEqual(shell.run("echo 新 >页.md; git add .; git push").status, 0)
            self.assertFalse(page.exists())
            with Shell(path=[folder], write="push", author="app") as shell:
                self.assertEqual(shell.run("git push").status, 0)
            self.assertEqual(page.read_bytes(), "新\n".encode())

    def test_output_is_whole_or_says_that_it_is_not(self) -> None:
        with Shell(demo=True, flags=["--max-memory=16M"]) as shell:
            self.assertEqual(shell.run("yes 超时 | head -100000"), Result("超时\n" * 100_000, "", 0))
            self.assertEqual(shell.run("yes").status, 125)
        with Shell(demo=True, max_output=100) as shell:
            result = shell.run("seq 1000")
            self.assertTrue(result.truncated)
            self.assertEqual(shell.run("wc -l <" + result.stderr.split()[-1]).stdout, "1000\n")

    def test_time_limit(self) -> None:
        with Shell(demo=True, timeout=1) as shell:
            result = shell.run("echo early; sleep 100")
            self.assertEqual((result.stdout, result.status), ("early\n", 124))

    def test_a_stopped_script_leaves_the_shell_usable(self) -> None:
        with Shell(demo=True) as shell:
            shell.run("x=kept")
            script = "sleep 100; x=late"
            for timeout in 0, 0.1:
                with self.assertRaises(TimeoutError):
                    shell.run(script, timeout=timeout)
            with self.assertRaises(asyncio.TimeoutError):
                asyncio.run(asyncio.wait_for(shell.arun(script), 0.1))
            self.assertEqual(asyncio.run(shell.arun("echo $x")).stdout, "kept\n")

    def test_ctrl_c_stops_only_the_script(self) -> None:
        program = """
import lx, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
shell = lx.Shell(demo=True)
shell.run("x=kept")
try:
    threading.Timer(0.2, os.killpg, [0, signal.SIGINT]).start()
    shell.run("sleep 100; x=late")
except KeyboardInterrupt:
    print(shell.run("echo $x").stdout, end="")
"""
        self.assertEqual(subprocess.check_output([sys.executable, "-c", program], start_new_session=True), b"kept\n")

    def test_closing_stops_a_script(self) -> None:
        shell = Shell(demo=True)
        closing = threading.Timer(0.1, shell.close)
        closing.start()
        with self.assertRaises(LxError):
            shell.run("sleep 100")
        closing.join()

    def test_a_shell_that_is_not_closed_leaves_no_process(self) -> None:
        Shell(demo=True).run("true")
        self.assertEqual(processes(), {})
        program = "import lx, os; shell = lx.Shell(demo=True); shell.run('true'); os._exit(0)"
        subprocess.run([sys.executable, "-c", program], check=True)
        wait_until(lambda: not processes())

    def test_a_fork_cannot_disturb_the_shell(self) -> None:
        program = """
import lx, os
with lx.Shell(demo=True) as shell:
    if os.fork():
        os.wait()
    try:
        print(shell.run("echo parent").stdout, end="")
    except lx.LxError as error:
        print(error)
"""
        self.assertRegex(subprocess.check_output([sys.executable, "-c", program], text=True), "^.*after a fork.*\nparent\n$")

    def test_failure_to_start(self) -> None:
        with self.assertRaisesRegex(LxError, "status 1\nlx: .*不存在"):
            Shell(path="不存在")
        with self.assertRaisesRegex(LxError, "unknown flag"):
            Shell(demo=True, flags=["--nonsense"])
        with self.assertRaisesRegex(LxError, "cannot start lx.*absent"):
            Shell(binary="./absent")
        with self.assertRaisesRegex(ValueError, "path is empty"):
            Shell(path=[])
        with self.assertRaisesRegex(ValueError, "token is empty"):
            Shell(token="")

    def test_death_of_the_session_and_of_the_server(self) -> None:
        with tempfile.TemporaryDirectory() as folder, Shell(path=folder, write="push") as shell, ThreadPoolExecutor() as threads:
            wait_until(lambda: find("worker"))
            [worker], [server] = find("worker"), find("serve")
            call = threads.submit(shell.run, "x=lost; echo >started; git add .; git push; sleep 100")
            wait_until(Path(folder, "started").exists)
            os.kill(worker, signal.SIGKILL)
            self.assertRaisesRegex(LxError, "session was killed", call.result)
            self.assertEqual(shell.run("echo ${x-new}").stdout, "new\n")
            threading.Timer(0.1, os.kill, [server, signal.SIGKILL]).start()
            for _ in range(2):
                self.assertRaisesRegex(LxError, "ended with signal 9", shell.run, "sleep 100")
        wait_until(lambda: not processes())

    def test_a_token_reaches_its_server_and_no_command_line(self) -> None:
        seen = set()

        class Refuser(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                seen.add(self.headers["Authorization"])
                self.send_error(401)

        with http.server.HTTPServer(("127.0.0.1", 0), Refuser) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}/mcp"
            for shell in Shell(url=url, token="secret-1"), Shell(mcp=url, token="secret-2"):
                with shell:
                    result = shell.run("env; ls")
                    self.assertNotEqual(result.status, 0)
                    self.assertNotIn("secret", f"{result} {processes()}")
            server.shutdown()
        self.assertEqual(seen, {"Bearer secret-1", "Bearer secret-2"})


if __name__ == "__main__":
    unittest.main()
