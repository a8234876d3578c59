import re
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "node_faults.py"


def test_killing_the_cluster_manager_of_three_nodes_breaks_no_promise():
    done = subprocess.run([sys.executable, SCRIPT, "--rounds", "1"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for seen in ("kills of the cluster manager", "requests to a dead node", "IDs followed"):
        assert re.search(rf"[1-9]\d*  {seen}", done.stdout), done.stdout
