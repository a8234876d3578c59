import re
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "faults.py"


def test_a_short_fault_run_breaks_no_promise(site, opensearch_url):
    command = [sys.executable, SCRIPT, "--url", opensearch_url, "--rounds", "8"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    for seen in ("runs killed", "item 429s", "replies dropped", "races", "tags at the end"):
        assert re.search(rf"[1-9]\d*  {seen}", done.stdout), done.stdout
