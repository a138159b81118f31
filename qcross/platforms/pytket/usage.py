"""How commonly pytket's API is used. The levels are model-labelled."""

from qcross.platforms.usage import EntryPoint, Rarity, Usage

_SYNTHESIS_PASSES = "DecomposeMultiQubitsCX RemoveRedundancies CommuteThroughMultis SquashTK1"

USAGE = Usage(
    common_api="""
        Circuit append add_circuit copy dagger measure_all symbol_substitution to_dict to_json get_unitary
        get_statevector circuit_to_qasm_str circuit_from_qasm_str AutoRebase RebaseTket DecomposeBoxes*
        FullPeepholeOptimise SynthesiseTket RemoveRedundancies DefaultMappingPass RoutingPass* BackendResult*
        CircBox
    """,
    rare_api="""
        zx.* circuit_to_zx ZX* quipper.* tailoring.* circuit_library.* Transform.* AASRouting CombineCondPass
        scratch_reg_resize_pass RoundAngles *-on-boxes
    """,
    entry_points=(
        EntryPoint("SynthesiseTket", _SYNTHESIS_PASSES),
        EntryPoint(
            "FullPeepholeOptimise", f"{_SYNTHESIS_PASSES} KAKDecomposition CliffordSimp ThreeQubitSquash"
        ),
        EntryPoint("DefaultMappingPass", "FullMappingPass"),
    ),
    feature_rarities={
        # A permutation is built as implicit wire swaps, which `FullPeepholeOptimise` introduces by default.
        Rarity.COMMON: "gate:tk_tk1 gate:tk_zzmax gate:permutation",
        Rarity.UNCOMMON: "gate:tk_tk2 gate:tk_v gate:tk_vdg gate:tk_iswap store style:QControlBox style:CustomGate",
    },
    common_options="swaps",
    uncommon_properties="transpose symbolic?matrix pass?reuse pass?serialization postcondition",
    minor_properties="equality modification?flag predicate?cache name?round?trip Clifford?test",
)
