"""How commonly PyQuil's API is used. The levels are model-labelled."""

from qcross.platforms.usage import Rarity, Usage

USAGE = Usage(
    common_api="""
        Program Program.out* Program.parse Program.dagger Program.__add__ Program.copy Program.measure_all
        Program.instructions address_qubits quilc* PauliTerm PauliTerm.* PauliSum PauliSum.* gates.*
    """,
    rare_api="Program.calibrate* Program.control_flow_graph AbstractInstruction.*",
    # PyQuil 4.22 marks these for removal in version 5, with `@deprecated` or a module's warning.
    deprecated_api="""
        PyQVM* pyqvm.* NumpyWavefunctionSimulator* Reference*Simulator* sample_bitstrings noise.*
        KrausModel* NoiseModel*
    """,
    feature_rarities={Rarity.COMMON: "gate:xy gate:iswap", Rarity.UNCOMMON: "gate:pswap gate:cphase??"},
    common_options="parametric",
    minor_properties="instruction?round?trip",
)
