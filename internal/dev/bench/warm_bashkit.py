"""Loads a folder into bashkit, then runs each line of input as a script.

Usage: warm_bashkit.py PAGES TIMES. A script runs TIMES times, and the line
of output is a JSON string with what the last run printed.
"""

import json
import sys
from pathlib import Path

from bashkit import Bash

PLENTY = 1 << 30


def main() -> None:
    folder, times = Path(sys.argv[1]), int(sys.argv[2])
    files = {f"/kb/{page.relative_to(folder)}": page.read_text() for page in folder.rglob("*.mdx")}
    bash = Bash(
        files=files,
        cwd="/kb",
        fs_limits={"max_total_bytes": PLENTY, "max_file_count": PLENTY},
        max_exec_calls=PLENTY,
        max_session_commands=PLENTY,
    )
    for script in sys.stdin:
        printed = [bash.execute_sync(script).stdout for _ in range(times)]
        print(json.dumps(printed[-1]), flush=True)


if __name__ == "__main__":
    main()
