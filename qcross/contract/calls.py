"""The function of the fault injection step. It runs in an SDK process."""


def return_circuit(circuit: object) -> object:
    return circuit
