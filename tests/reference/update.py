"""Recompute the JSON files with R: `python -m tests.reference.update [RSCRIPT]`. See docs/development.md."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests import samples

HERE = Path(__file__).parent
SAMPLES = (
    "biased_quiz",
    "writing",
    "contraception",
    "lalonde",
    "schools",
    "personality",
    "clustered_survey",
    "neuroticism",
    "worries",
    "lectures",
    "verbal_ratings",
    "marked_tasks",
    "households",
    "verbal",
    "extraversion_and_agreeableness",
)

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in SAMPLES:
            getattr(samples, name)().to_csv(Path(folder, f"{name}.csv"), index=False)
        rscript = sys.argv[1] if sys.argv[1:] else "Rscript"
        for script in ("reference", "screen", "crossed", "scores", "testlets", "invariance"):
            subprocess.run([rscript, HERE / f"{script}.R", folder, HERE / f"{script}.json"], check=True)
        subprocess.run([rscript, HERE / "files.R", HERE], check=True)
