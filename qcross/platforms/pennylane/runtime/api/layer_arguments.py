"""Valid arguments of embeddings, layers, tensor networks and chemistry ansatzes."""

from itertools import combinations

from qcross.platforms.pennylane.runtime.api.context import (
    ArgumentGenerator,
    Arguments,
    allocate_wires,
    declare_definition,
    generate_bits,
    generate_parameter,
    get_context,
)
from qcross.platforms.pennylane.runtime.api.definition_checks import check_gates
from qcross.platforms.pennylane.runtime.api.gate_arguments import generate_sized
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder

_BLOCK = "lambda weights, wires: [pennylane.RY(weights[0], wires[0]), pennylane.CRX(weights[1], wires[-2:])]"


def _generate_layer_weights(builder: ScriptBuilder, *shape: int) -> str:
    return generate_parameter(builder, builder.sample_integer(1, 3), *shape)


def _generate_entangler(builder: ScriptBuilder, _: int) -> str | None:
    return builder.sample_from((None, "pennylane.CZ", "pennylane.CY", "pennylane.ISWAP"))


def _generate_occupations(builder: ScriptBuilder, wire_count: int) -> str:
    """Return the initial state of the last `wire_count` allocated wires, which must be zeroed."""
    context = get_context(builder)
    context.bounds.append((context.used_labels[-wire_count:], 1))
    return generate_bits(builder, wire_count)


def _generate_strongly_entangling_layers(builder: ScriptBuilder) -> Arguments:
    wires, layer_count = allocate_wires(builder, 1, 4), builder.sample_integer(1, 3)
    ranges = [builder.sample_integer(1, len(wires) - 1) for _ in range(layer_count if wires[1:] else 0)]
    weights, entangler = (
        generate_parameter(builder, layer_count, len(wires), 3),
        _generate_entangler(builder, 0),
    )
    gates = []
    for layer in range(layer_count):
        gates.append(f"*(pennylane.Rot(*angles, wire) for angles, wire in zip(x[{layer}], {wires}))")
        for index in range(len(wires) if ranges else 0):
            gates.append(
                f"{entangler or 'pennylane.CNOT'}({[wires[index], wires[(index + ranges[layer]) % len(wires)]]})"
            )
    declare_definition(builder, check_gates, f"(lambda x: {values.format_list(gates)})({weights})")
    is_default = ranges == [layer % max(1, len(wires) - 1) + 1 for layer in range(len(ranges))]
    return {
        "weights": weights,
        "wires": repr(wires),
        "ranges": None if is_default else repr(ranges),
        "imprimitive": entangler,
    }


def _generate_angle_embedding(builder: ScriptBuilder) -> Arguments:
    wires, axis = allocate_wires(builder, 1, 4), builder.sample_from("XYZ")
    features = generate_parameter(builder, builder.sample_from(range(len(wires), 0, -1)))
    declare_definition(builder, check_gates, f"list(map(pennylane.R{axis}, {features}, {wires}))")
    return {"features": features, "wires": repr(wires), "rotation": repr(axis)}


def _generate_iqp_embedding(builder: ScriptBuilder) -> Arguments:
    wires, repeat_count = allocate_wires(builder, 1, 4), builder.sample_integer(1, 3)
    pairs = builder.sample_list(lambda: builder.sample_distinct(wires, 2), 0, 3) if wires[1:] else []
    features = generate_parameter(builder, len(wires))
    gates = [
        f"pennylane.Hadamard({wire!r}), pennylane.RZ(x[{index}], {wire!r})"
        for index, wire in enumerate(wires)
    ]
    for first, second in pairs or combinations(wires, 2):
        gates.append(
            f"pennylane.IsingZZ(x[{wires.index(first)}] * x[{wires.index(second)}], {[first, second]})"
        )
    declare_definition(
        builder, check_gates, f"(lambda x: {values.format_list(gates)})({features}) * {repeat_count}"
    )
    pattern = repr(pairs) if pairs else None
    return {"features": features, "wires": repr(wires), "n_repeats": str(repeat_count), "pattern": pattern}


def _generate_iqp(builder: ScriptBuilder) -> Arguments:
    wire_count = builder.sample_integer(1, 4)
    context = get_context(builder)
    context.labels = list(range(len(context.labels)))  # The template acts on range(num_wires).
    wires = allocate_wires(builder, wire_count)
    pattern = builder.sample_list(
        lambda: builder.sample_list(
            lambda: builder.sample_distinct(wires, builder.sample_integer(1, wire_count)), 1, 2
        ),
        1,
        3,
    )
    weights = generate_parameter(builder, len(pattern))
    if builder.sample_boolean(0.2):
        builder.mark_unconfirmed("IQP documents `weights` as a list, not as an array.")
    else:
        weights = f"list({weights})"
    return {"weights": weights, "num_wires": str(wire_count), "pattern": repr(pattern)}


def _generate_tensor_network(builder: ScriptBuilder, block_counts: dict[int, int]) -> Arguments:
    wires = allocate_wires(builder, builder.sample_from(list(block_counts)))
    weights = generate_parameter(builder, block_counts[len(wires)], 2)
    arguments: Arguments = {
        "wires": repr(wires),
        "n_block_wires": "2",
        "block": _BLOCK,
        "n_params_block": "2",
    }
    return {**arguments, "template_weights": weights, "offset": None}


def _generate_matrix_product_state(builder: ScriptBuilder) -> Arguments:
    block_size = builder.sample_integer(2, 4)
    wires, offset = allocate_wires(builder, block_size, 5), builder.sample_integer(1, block_size - 1)
    weights = generate_parameter(builder, (len(wires) - block_size) // offset + 1, 2)
    arguments: Arguments = {"wires": repr(wires), "n_block_wires": str(block_size), "block": _BLOCK}
    return {**arguments, "n_params_block": "2", "template_weights": weights, "offset": str(offset)}


def _generate_swap_network(builder: ScriptBuilder) -> Arguments:
    wires, has_weights = allocate_wires(builder, 2, 5), builder.sample_boolean()
    gate = "CRY(param, wires)" if has_weights else "CNOT(wires)"
    return {
        "wires": repr(wires),
        "acquaintances": f"lambda index, wires, param=None: pennylane.{gate}",
        "weights": generate_parameter(builder, len(wires) * (len(wires) - 1) // 2) if has_weights else None,
    }


def _generate_excitations(builder: ScriptBuilder, *, is_fermionic: bool) -> Arguments:
    wires = allocate_wires(builder, 4, 5)
    state = _generate_occupations(builder, len(wires))
    pairs = builder.sample_list(lambda: builder.sample_from(list(combinations(range(len(wires)), 2))), 0, 2)
    double_count = builder.sample_integer(0 if pairs else 1, 1)
    if not is_fermionic:
        singles = [[wires[first], wires[second]] for first, second in pairs]
        doubles = [builder.sample_distinct(wires, 4) for _ in range(double_count)]
        weights = generate_parameter(builder, len(pairs) + double_count)
        arguments: Arguments = {"weights": weights, "wires": repr(wires), "hf_state": state}
        return {**arguments, "singles": repr(singles or None), "doubles": repr(doubles or None)}
    repeat_count = builder.sample_integer(1, 2)
    return {
        "weights": generate_parameter(builder, repeat_count, len(pairs) + double_count),
        "wires": repr(wires),
        "s_wires": repr([wires[first : second + 1] for first, second in pairs]),
        "d_wires": repr([[wires[:2], wires[2:]]] * double_count),
        "init_state": state,
        "n_repeats": str(repeat_count),
    }


def _generate_generalized_excitations(builder: ScriptBuilder) -> Arguments:
    wires, repeat_count = allocate_wires(builder, 4), builder.sample_integer(1, 2)
    return {
        "weights": generate_parameter(builder, repeat_count, 6),
        "wires": repr(wires),
        "k": str(repeat_count),
        "delta_sz": builder.sample_from(("0", "1", "-1")),
        "init_state": _generate_occupations(builder, 4),
    }


DEFINED_GENERATORS: dict[str, ArgumentGenerator] = {
    "AngleEmbedding": _generate_angle_embedding,
    "IQPEmbedding": _generate_iqp_embedding,
    "StronglyEntanglingLayers": _generate_strongly_entangling_layers,
}
"""The generators that declare a definition."""
GENERATORS: dict[str, ArgumentGenerator] = {
    "QAOAEmbedding": generate_sized(
        1,
        4,
        features=lambda b, n: generate_parameter(b, b.sample_from(range(n, 0, -1))),
        weights=lambda b, n: _generate_layer_weights(b, {1: 1, 2: 3}.get(n, 2 * n)),
        local_field=lambda b, _: b.sample_from((None, "'X'", "'Z'", "pennylane.RX")),
    ),
    "BasicEntanglerLayers": generate_sized(
        1,
        4,
        weights=_generate_layer_weights,
        rotation=lambda b, _: b.sample_from((None, "pennylane.RY", "pennylane.RZ")),
    ),
    "RandomLayers": generate_sized(
        1,
        4,
        weights=lambda b, _: _generate_layer_weights(b, 3),
        ratio_imprim=lambda b, _: b.sample_from((None, "0.0", "0.6")),
        imprimitive=_generate_entangler,
        rotations=lambda b, _: b.sample_from((None, "[pennylane.RY]", "(pennylane.RX, pennylane.RZ)")),
        seed=lambda b, _: b.sample_from((None, "0", "7")),
    ),
    "SimplifiedTwoDesign": generate_sized(
        2,
        5,
        initial_layer_weights=generate_parameter,
        weights=lambda b, n: _generate_layer_weights(b, n - 1, 2),
    ),
    "GateFabric": lambda b: generate_sized(
        *[b.sample_from((4, 6))] * 2,
        weights=lambda b, n: _generate_layer_weights(b, n // 2 - 1, 2),
        init_state=_generate_occupations,
    )(b),
    "ParticleConservingU1": generate_sized(
        2, 3, weights=lambda b, n: _generate_layer_weights(b, n - 1, 2), init_state=_generate_occupations
    ),
    "ParticleConservingU2": generate_sized(
        2, 4, weights=lambda b, n: _generate_layer_weights(b, 2 * n - 1), init_state=_generate_occupations
    ),
    "ArbitraryUnitary": generate_sized(1, 2, weights=lambda b, n: generate_parameter(b, 4**n - 1)),
    "IQP": _generate_iqp,
    "MPS": _generate_matrix_product_state,
    "TTN": lambda b: _generate_tensor_network(b, {2: 1, 4: 3}),
    "MERA": lambda b: _generate_tensor_network(b, {2: 1, 4: 5}),
    "TwoLocalSwapNetwork": _generate_swap_network,
    "FermionicSingleExcitation": generate_sized(2, 4),
    "FermionicDoubleExcitation": lambda b: {
        name: repr(allocate_wires(b, 2, 3)) for name in ("wires1", "wires2")
    },
    "AllSinglesDoubles": lambda b: _generate_excitations(b, is_fermionic=False),
    "UCCSD": lambda b: _generate_excitations(b, is_fermionic=True),
    "kUpCCGSD": _generate_generalized_excitations,
}
