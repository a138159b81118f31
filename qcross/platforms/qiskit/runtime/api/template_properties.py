"""Properties of library templates, of evolution strategies, and of the arguments of any constructor."""

import ast
import inspect
import re

from qcross.platforms.qiskit.runtime.api import operands, template_checks
from qcross.platforms.qiskit.runtime.api.gate_properties import has_matrix
from qcross.platforms.qiskit.runtime.api.inventory import match_names
from qcross.platforms.qiskit.runtime.api.operands import get_tolerance, get_width
from qcross.runtime.api import values
from qcross.runtime.api.builder import DiscardError, ScriptBuilder, format_call
from qcross.runtime.api.inventory import Entry, Parameter
from qcross.runtime.api.surface import CheckCall, Property
from qcross.runtime.api.values import format_list

_FUNCTION_FORMS = {
    "EfficientSU2": "efficient_su2",
    "RealAmplitudes": "real_amplitudes",
    "ExcitationPreserving": "excitation_preserving",
    "TwoLocal": "n_local",
    "PauliFeatureMap": "pauli_feature_map",
    "ZFeatureMap": "z_feature_map",
    "ZZFeatureMap": "zz_feature_map",
    "QAOAAnsatz": "qaoa_ansatz",
    "EvolvedOperatorAnsatz": "evolved_operator_ansatz",
    "FourierChecking": "fourier_checking",
}
_METHODS = (
    "inverse",
    "transpile",
    "decompose",
    "copy",
    "__deepcopy__",
    "to_instruction",
    "compose",
    "repeat",
)
_SIZE_PARAMETERS = ("num_qubits", "num_state_qubits", "feature_dimension")
_COSMETIC_OPTIONS = (
    "label",
    "name",
    "insert_barriers",
    "insert_barrier",
    "flatten",
    "validate_input",
    "check_input",
)
_CIRCUIT_FUNCTION_PATTERN = r"(synth|adder|multiplier)_(?!mcx_n_dirty_i15|pauli_network).*|qs_decomposition"


def _generate_template_check(builder: ScriptBuilder) -> CheckCall:
    build = builder.assign("build", f"lambda: {builder.generate_call()}")
    builder.statements.append(f"{build}().size()")
    return CheckCall(
        template_checks.check_template,
        [
            repr(builder.entry.short_name),
            build,
            repr(builder.sample_from(_METHODS)),
            get_tolerance(*builder.statements),
        ],
    )


def _generate_function_form_check(builder: ScriptBuilder) -> CheckCall:
    entry, function = builder.entry, builder.surface.find_entry(_FUNCTION_FORMS[builder.entry.short_name])
    assert function is not None
    builder.covered_entry_names.append(function.name)
    other_names = {item.name for item in entry.parameters} - {item.name for item in function.parameters}
    arguments = builder.generate_arguments(entry, **dict.fromkeys(other_names))
    if "lambda layer" in arguments.get("entanglement", "") and "layer % 2" in arguments["entanglement"]:
        builder.mark_unconfirmed("The class may pass another index to the callback than the function.")
    circuits = [
        builder.assign("circuit", format_call(item.name, item, arguments)) for item in (entry, function)
    ]
    builder.statements.append(f"{circuits[0]}.size()")
    component = repr(f"{entry.short_name} and {function.short_name}")
    return CheckCall(template_checks.check_same_matrix, [component, *circuits, "1e-6", "up_to_phase=True"])


def _list_setters(entry: Entry) -> list[str]:
    attributes = {
        item.name: inspect.getattr_static(entry.value, item.name, None) for item in entry.parameters
    }
    return [
        name
        for name, value in attributes.items()
        if isinstance(value, property) and value.fset and name != "name"
    ]


def _generate_setter_check(builder: ScriptBuilder) -> CheckCall:
    entry = builder.entry
    arguments, other_arguments = builder.generate_arguments(entry), builder.generate_arguments(entry)
    names = [name for name in _list_setters(entry) if name in other_arguments]
    if not names:
        raise DiscardError("no argument has a setter")
    name = builder.sample_from(names)
    if name in _SIZE_PARAMETERS:
        other_arguments[name] = str(int(arguments[name]) + 1)
    circuit = builder.assign("circuit", format_call(entry.name, entry, arguments))
    expected = builder.assign(
        "expected", format_call(entry.name, entry, arguments | {name: other_arguments[name]})
    )
    builder.statements.append(f"{circuit}.size(), {expected}.size()")
    return CheckCall(template_checks.check_setter, [circuit, repr(name), other_arguments[name], expected])


def _list_forms(parameter: Parameter, source: str) -> list[str]:
    """Return other ways to write an argument. An empty string omits it."""
    if parameter.name in _COSMETIC_OPTIONS and not parameter.is_required:
        return [""]
    if source in ("True", "False"):
        return [str(int(source == "True")), f"np.{source}_"]
    if parameter.name == "ctrl_state":
        return [str(int(ast.literal_eval(source), 2))] if source.startswith("'") else []
    if re.fullmatch(r"-?\d+", source):
        return [
            f"np.int64({source})",
            *[f"{source}.0"] * bool(re.search("float|Parameter", parameter.annotation)),
        ]
    if re.fullmatch(r"-?\d+\.\d+", source):
        return [f"np.float64({source})"]
    if source.startswith("["):
        forms = {"ndarray": f"np.array({source})", "Sequence|Iterable": f"tuple({source})"}
        floats = re.sub(r"(?<![\w.])(\d+)(?![\w.])", r"\1.0", source)
        forms |= {"float": floats} if re.fullmatch(r"[-\d.,\[\] ]+", source) and floats != source else {}
        return [form for pattern, form in forms.items() if re.search(pattern, parameter.annotation)]
    if re.match(r"np\.|scipy\.stats", source) and "ndarray" in parameter.annotation:
        layouts = [f"np.asfortranarray({source})", f"np.array({source})[::-1].copy()[::-1]"]
        return layouts + [f"np.array({source}).tolist()"] * ("list" in parameter.annotation.lower())
    return []


def _generate_form_check(builder: ScriptBuilder) -> CheckCall:
    entry = builder.entry
    arguments = builder.generate_arguments(entry)
    forms = [
        (item.name, form)
        for item in entry.parameters
        if item.name in arguments
        for form in _list_forms(item, arguments[item.name])
    ]
    if not forms:
        raise DiscardError("no argument has another form")
    name, form = builder.sample_from(forms)
    if form and arguments[name] in ("True", "False"):
        builder.mark_unconfirmed("the parameter is documented as bool, not as int or numpy.bool")
    other_arguments = {key: source for key, source in (arguments | {name: form}).items() if source}
    operations = [
        builder.assign("operation", format_call(entry.name, entry, item))
        for item in (arguments, other_arguments)
    ]
    # A form that is rejected only when the definition is built is a skip too.
    builder.statements.append(
        f"QuantumCircuit({operations[1]}.num_qubits).compose({operations[1]}).decompose()"
    )
    component = repr(f"Two forms of {name} in {entry.short_name}")
    return CheckCall(
        template_checks.check_same_matrix, [component, *operations, get_tolerance(*builder.statements)]
    )


def _builds_operation(entry: Entry) -> bool:
    if entry.kind == "synthesis":
        return bool(entry.parameters and re.fullmatch(_CIRCUIT_FUNCTION_PATTERN, entry.short_name))
    return entry.kind == "template" or (has_matrix(entry) and len(entry.parameters) > 1)


def _generate_mutation_check(builder: ScriptBuilder) -> CheckCall:
    entry = builder.entry
    pairs = (f"{name!r}: {source}" for name, source in builder.generate_arguments(entry).items())
    arguments = builder.assign("arguments", f"{{{', '.join(pairs)}}}")
    builder.statements.append(f"{entry.name}(**copy.deepcopy({arguments}))")
    return CheckCall(
        template_checks.check_arguments_unchanged, [repr(entry.short_name), entry.name, arguments]
    )


def _takes_container(entry: Entry) -> bool:
    if entry.kind == "synthesis" and not match_names(f"{_CIRCUIT_FUNCTION_PATTERN}|graysynth|synth_.*")(
        entry
    ):
        return False
    return bool(
        re.search(
            "[lL]ist|Sequence|ndarray|QuantumCircuit", "".join(item.annotation for item in entry.parameters)
        )
    )


def _takes_seed(entry: Entry) -> bool:
    return any(item.name == "seed" for item in entry.parameters)


def _generate_seed_check(builder: ScriptBuilder) -> CheckCall:
    build = builder.assign("build", f"lambda: {builder.generate_call()}")
    builder.statements.append(f"{build}()")
    return CheckCall(template_checks.check_seed, [repr(builder.entry.short_name), build])


def _generate_ansatz_check(builder: ScriptBuilder) -> CheckCall:
    operators = format_list(
        builder.sample_list(lambda: operands.generate_observable(builder, get_width(builder)), 1, 3)
    )
    variable, reps = builder.assign("operators", operators), builder.sample_from("12")
    build = builder.assign(
        "build", f"lambda: {builder.generate_call(operators=variable, reps=reps, initial_state=None)}"
    )
    return CheckCall(
        template_checks.check_evolved_ansatz, [repr(builder.entry.short_name), build, variable, reps]
    )


def _generate_evolution_check(builder: ScriptBuilder) -> CheckCall:
    entry, width = builder.entry, get_width(builder)
    arguments, is_sparse = builder.generate_arguments(entry), builder.sample_boolean(0.3)
    order = {"LieTrotter": "1", "SuzukiTrotter": arguments.get("order", "2")}.get(entry.short_name, "0")
    is_commuting = arguments.get("preserve_order") == "False"
    terms = operands.generate_terms(builder, width, is_commuting=is_commuting, has_projectors=is_sparse)
    # QDrift samples its terms, so it is exact only for one.
    terms = terms[:1] if entry.short_name == "QDrift" else terms
    operator_class = "SparseObservable" if is_sparse else "SparsePauliOp"
    operator = f"{operator_class}.from_list({format_list(terms)})"
    if builder.sample_boolean(0.3):
        operator = format_list(f"{operator_class}.from_list([{term}])" for term in terms)
    time = values.generate_real(builder) if entry.short_name == "QDrift" else values.generate_angle(builder)
    gate = builder.assign(
        "gate",
        f"PauliEvolutionGate({operator}, {time}, synthesis={format_call(entry.name, entry, arguments)})",
    )
    is_shared_branch = "atomic_evolution" in arguments or arguments.get("wrap") == "True"
    option = "atomic_evolution" if "atomic_evolution" in arguments else "wrap"
    component = f"ProductFormula with {option}" if is_shared_branch else entry.short_name
    groups = format_list(f"[{term}]" for term in terms)
    return CheckCall(
        template_checks.check_product_formula,
        [repr(component), gate, groups, order, arguments.get("reps", "1")],
    )


PROPERTIES = (
    Property(
        "template methods",
        "A library template is a `QuantumCircuit`, whose `copy`, `decompose`, "
        "`inverse` and so on are documented there.",
        ("template",),
        _generate_template_check,
    ),
    Property(
        "function form",
        "The deprecation notice of each template class names the function that builds the same circuit.",
        ("template",),
        _generate_function_form_check,
        lambda entry: entry.short_name in _FUNCTION_FORMS,
    ),
    Property(
        "setter",
        "`BlueprintCircuit` rebuilds its instructions after an attribute is set.",
        ("template",),
        _generate_setter_check,
        # A template that draws random gates keeps those that it has drawn.
        lambda entry: _list_setters(entry) and not _takes_seed(entry),
        weight=0.7,
    ),
    Property(
        "argument form",
        "Equal numbers, equal sequences of the documented types, and display options describe the same operation.",
        ("gate", "template", "synthesis"),
        _generate_form_check,
        _builds_operation,
    ),
    Property(
        "argument mutation",
        "Qiskit documents the calls that work in place, and this call is not one of them.",
        ("gate", "instruction", "template", "synthesis"),
        _generate_mutation_check,
        lambda entry: _takes_container(entry) and (entry.kind != "instruction" or ".library." in entry.name),
        weight=0.3,
    ),
    Property(
        "seed",
        "`seed` is documented to fix the random choices.",
        ("template", "quantum_info"),
        _generate_seed_check,
        _takes_seed,
        weight=0.2,
    ),
    Property(
        "evolved ansatz",
        "The circuit is documented as the product of exp(-i t H) over the layers and operators.",
        ("template",),
        _generate_ansatz_check,
        match_names("EvolvedOperatorAnsatz|evolved_operator_ansatz"),
    ),
    Property(
        "product formula",
        "The synthesized circuit should implement the product formula for `exp(-i t H)`, which is exact for one term.",
        ("synthesis",),
        _generate_evolution_check,
        match_names("LieTrotter|SuzukiTrotter|QDrift|MatrixExponential"),
        weight=2,
    ),
)
