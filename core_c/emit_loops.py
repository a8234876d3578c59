"""Translates each module of the core that imports cython to C, and lists them for CMake.

Run in the folder above the package: emit_loops.py OUTPUT
"""

import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SHARED = Path("unbury/_cython")  # Cython's own support code, once for all the modules
# Bounds checks stay on. They also catch a view that was never set, as its length is 0.
DIRECTIVES = (
    "binding=False,infer_types=True,cpow=True,initializedcheck=False,show_performance_hints=False"
)
OPTIONS = ["-3", "--shared=unbury._cython", "-X", DIRECTIVES]


def cython(arguments: list[str | Path]) -> None:
    subprocess.run([sys.executable, "-m", "cython", *arguments], check=True)


def main(output: Path) -> None:
    common = max(path.stat().st_mtime for path in [Path(__file__), *Path("unbury").rglob("*.pxd")])

    def is_stale(source: Path, changed: float) -> bool:
        target = output / source.with_suffix(".c")
        target.parent.mkdir(parents=True, exist_ok=True)
        return not target.exists() or target.stat().st_mtime < max(changed, common)

    modules, by_folder = [SHARED], defaultdict(list)
    for source in sorted(Path("unbury/core").rglob("*.py")):
        if re.search(r"^(import|from) cython", source.read_text("utf-8"), re.MULTILINE):
            modules.append(source.with_suffix(""))
            if is_stale(source, source.stat().st_mtime):
                by_folder[source.parent].append(source)
    # Starting Cython takes five times as long as a module does, so one call does a folder.
    calls = [[*OPTIONS, "-o", output / folder, *files] for folder, files in by_folder.items()]
    if is_stale(SHARED, common):
        calls.append([f"--generate-shared={output / SHARED}.c"])
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        list(workers.map(cython, calls))
    (output / "modules.txt").write_text("\n".join(module.as_posix() for module in modules))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
