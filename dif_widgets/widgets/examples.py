"""Each workflow's simulated example, with its roles already chosen."""

from typing import Any

from ..analysis.specs import PropensityDIF, Spec
from ..codebook import Source


def example(workflow: type[Spec]) -> tuple[Source, dict[str, Any]]:
    from ..datasets import WRITING_COVARIATES

    if workflow is PropensityDIF:
        return Source(example="writing_test"), {
            "item": "Email_Task",
            "group": "Education",
            "focal": "No degree",
            "ability": ["Essay_Task", "Listening", "Reading", "Speaking"],
            "covariates": list(WRITING_COVARIATES),
        }
    return Source(example="health_survey"), {
        "item": "ADDPREV",
        "group": "PDEN10",
        "focal": 1,
        "reference": 2,
        "ability": "KSSLR6MON",
        "target": 1,
        "missing": {"ADDPREV": [85, 94, 97, 98, 99]},
        "cluster": "IREDUHIGHST2",
    }
