"""Every timing: `python -m tests.benchmarks [--rscript PATH]`."""

import subprocess
import sys
import tempfile

with tempfile.TemporaryDirectory() as folder:
    for name, arguments in {"speed": sys.argv[1:], "python_peers": [], "interfaces": [], "wide_file": [folder]}.items():
        subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *arguments], check=True)
        print(flush=True)
