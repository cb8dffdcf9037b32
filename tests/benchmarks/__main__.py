"""Every timing: `python -m tests.benchmarks [--rscript PATH]`."""

import subprocess
import sys
import tempfile

with tempfile.TemporaryDirectory() as folder:
    benchmarks = {
        "speed": sys.argv[1:],
        "python_peers": [],
        "scale": [],
        "many_groups": ["speed"],
        "interfaces": [],
        "wide_file": [folder],
    }
    for name, arguments in benchmarks.items():
        subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *arguments], check=True)
        print(flush=True)
