"""Coordination experiments in which any seat can hold a person or a learning agent."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coordlab.design import Design as Design
    from coordlab.errors import InputError as InputError
    from coordlab.fitting.fit import fit as fit
    from coordlab.loading.designs import load_design as load_design
    from coordlab.reading import read_decisions as read_decisions
    from coordlab.report import write_report as write_report
    from coordlab.simulation import simulate as simulate
    from coordlab.simulation import simulate_to_file as simulate_to_file
    from coordlab.simulation.contract import check_learner as check_learner
    from coordlab.sweeps import sweep as sweep

# Imported on first use, so that a server loads neither pandas nor numba.
_HOMES = {
    "Design": "coordlab.design",
    "InputError": "coordlab.errors",
    "check_learner": "coordlab.simulation.contract",
    "fit": "coordlab.fitting.fit",
    "load_design": "coordlab.loading.designs",
    "read_decisions": "coordlab.reading",
    "simulate": "coordlab.simulation",
    "simulate_to_file": "coordlab.simulation",
    "sweep": "coordlab.sweeps",
    "write_report": "coordlab.report",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'coordlab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
