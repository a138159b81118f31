"""Writers that serialize a Program with many syntax variants, to test SDK importers."""

from qcross.formats.writing.languages import QASM2, QASM3, make_quil_language

__all__ = ["QASM2", "QASM3", "make_quil_language"]
