"""Qiskit's transformation passes, each run alone. A step is named after its class."""

from qcross.platforms.qiskit.steps.passes import optimization, placement, synthesis

STEPS = (*optimization.STEPS, *synthesis.STEPS, *placement.STEPS)

EXCLUDED_PASSES = {
    "CollectAndCollapse": "It is the base class of CollectCliffords and CollectLinearFunctions.",
    "Commuting2qGateRouter": "It routes only Commuting2qBlock objects, by a user-defined swap strategy.",
    "EnlargeWithAncilla": "It needs a layout, so it runs inside the steps for ApplyLayout and the routers.",
    "MinimumPoint": "It only ends the optimization loop of level 3, where `transpile` runs it.",
    "WrapAngles": "A user-defined callback does its rewriting.",
}
"""The transformation passes that have no step, each with the reason."""
