from qcross.records.findings import Evidence
from qcross.report.plots import Bar, build_panels, build_step_path


def test_build_panels_centers_signed_values_on_shared_scale():
    real_panel, imaginary_panel = build_panels(Evidence("", ("0",), (-0.5 + 0j,), (0.25j,)))
    assert real_panel.pairs == [(Bar(0, 50), Bar(50, 0))]
    assert imaginary_panel.pairs == [(Bar(50, 0), Bar(50, 25))]


def test_build_panels_gives_empty_bars_for_zero_and_nan():
    (panel,) = build_panels(Evidence("", ("0",), (0j,), (complex("nan"),)))
    assert panel.pairs == [(Bar(0, 0), Bar(0, 0))]


def test_build_step_path_sorts_times():
    assert build_step_path([30, 10], 40) == "M0 100H25.00V50.00H75.00V0.00H100"
