"""Program.calibrate breaks its promise (measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from pyquil import Program
from pyquil.gates import MEASURE
from pyquil.quilatom import FormalArgument
from pyquil.quilbase import DefCalibration, Gate, Measurement

circuit = Program()
c = circuit.declare("c", "BIT", 1)
circuit += MEASURE(0, c[0])

formal, originals, expanded = FormalArgument("q"), [], []
for measurement in (each for each in circuit if isinstance(each, Measurement)):
    calibration = DefCalibration("STEP", [], [formal], [Measurement(formal, measurement.classical_reg)])
    originals.append(measurement.out())
    expanded += [each.out() for each in Program(calibration).calibrate(Gate("STEP", [], [measurement.qubit]))]

kept = expanded == originals
print("expected: A calibration's measurement gets the gate's qubit.")
print("actual:  ", kept)
assert kept
