"""The options in AerSimulator's docstring that must not change a result. A call samples each independently.

Thread counts stay at one: a worker is pinned to one core, where further OpenMP threads spin until the timeout.
"""

from qcross.platforms import Options
from qcross.platforms.step_builders import DEFAULT_FALSE, DEFAULT_TRUE, Choices
from qcross.platforms.steps import Arguments
from qcross.program import Program

_RARELY_TRUE = (False, False, False, True)

BINDING_OPTIONS: Choices = {"offsets": ([0], [1, 0], [0, 1], [1, 0, 2])}
"""`parameter_binds` has one set of values for each offset. The result at offset 0 is checked."""
BINDING_KEYWORDS: Choices = {"runtime_parameter_bind_enable": DEFAULT_FALSE}
_COMMON: Choices = {
    "enable_truncation": DEFAULT_TRUE,
    "max_parallel_experiments": (1, 1, 0),
    "max_memory_mb": (0, 0, -1),
    **BINDING_KEYWORDS,
}
_FUSION: Choices = {
    "fusion_enable": (True, True, True, True, False),
    "fusion_threshold": (14, 1, 1),
    "fusion_max_qubit": (5, 2, 3, 1, 4),
    "fusion_verbose": _RARELY_TRUE,
}
_DENSE: Choices = {**_FUSION, "precision": ("double", "double", "double", "single")}
_STATEVECTOR: Choices = {**_DENSE, "statevector_parallel_threshold": (14, 1)}
_METHOD_KEYWORDS: dict[str, Choices] = {
    **dict.fromkeys(("statevector", "automatic"), _STATEVECTOR),
    **dict.fromkeys(("density_matrix", "unitary", "superop"), _DENSE),
    "matrix_product_state": {
        **_FUSION,
        "mps_swap_direction": ("mps_swap_left", "mps_swap_right"),
        "mps_sample_measure_algorithm": ("mps_heuristic", "mps_probabilities", "mps_apply_measure"),
        "mps_lapack": DEFAULT_FALSE,
        "mps_log_data": _RARELY_TRUE,
        "mps_parallel_threshold": (14, 1),
    },
    "stabilizer": {},
}


def get_keywords(method: str, *, is_sampled: bool = False) -> Choices:
    keywords = {**_METHOD_KEYWORDS[method], **_COMMON}
    if is_sampled:
        keywords["max_parallel_shots"] = (0, 0, 1)
    if is_sampled and method in ("statevector", "automatic"):
        keywords["statevector_sample_measure_opt"] = (10, 1, 2)
    return keywords


def _get_offsets(program: Program, options: Options) -> list[int]:
    """Return no offsets without symbols, and zeros with a formula, whose domain may exclude other values."""
    offsets = options.get("offsets", [0]) if "symbol" in program.features else []
    return [0 if "formula" in program.features else offset for offset in offsets]


def _get_result_index(program: Program, options: Options) -> int:
    return int(options.get("offsets", [0]).index(0)) if "symbol" in program.features else 0


BINDING_ARGUMENTS: Arguments = {"offsets": _get_offsets, "result_index": _get_result_index}
