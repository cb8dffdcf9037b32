"""Print the lowest version that pyproject.toml allows of each dependency, as constraints for pip."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in map(Requirement, project["dependencies"]):
    (floor,) = (clause.version for clause in requirement.specifier if clause.operator in (">=", "=="))
    print(f"{requirement.name}=={floor}")
