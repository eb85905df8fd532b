"""A sealed bash over a knowledge base.

    with lx.Shell(path="docs") as shell:
        print(shell.run("grep -rn timeout").stdout)

A Shell runs 'lx mcp serve' as a child process, and that does all the work.
"""

from ._server import LxError
from ._shell import Result, Shell

__all__ = ["LxError", "Result", "Shell"]
