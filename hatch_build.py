"""Lays out the JupyterLab extension in the wheel: its script, and the notebooks that its tiles open."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LabExtension(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = Path(tempfile.mkdtemp())
        source, static = Path(self.root, "dif_widgets/labextension"), self.folder / "static"
        static.mkdir()
        # Browsers keep the script for a year, so its name has to change with its content.
        script = (source / "remoteEntry.js").read_bytes()
        entry = static / f"remoteEntry.{hashlib.sha256(script).hexdigest()[:16]}.js"
        entry.write_bytes(script)
        package = json.loads((source / "package.json").read_bytes()) | {"version": self.metadata.version}
        package["jupyterlab"]["_build"]["load"] = f"static/{entry.name}"
        (self.folder / "package.json").write_text(json.dumps(package))

        tiles = []
        for path in sorted(Path(self.root, "notebooks").glob("*.ipynb")) + sorted(
            Path(self.root, "notebooks/lessons").glob("*.ipynb")
        ):
            if tile := json.loads(path.read_bytes())["metadata"].get("launcher"):
                shutil.copy(path, static)
                tiles.append(tile | {"id": path.stem, "file": path.name})
        (static / "notebooks.json").write_text(json.dumps(tiles))
        build_data["shared_data"][str(self.folder)] = "share/jupyter/labextensions/dif-widgets"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.folder)
