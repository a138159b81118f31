"""The self-contained HTML report. JavaScript only adds sorting, filtering and copying."""

from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from qcross.escaping import escape_control_characters
from qcross.oracles.statistics import FLAG_LEVEL, KS_LEVEL, compute_detectable_bias
from qcross.program.drawing import draw
from qcross.records.metrics import Metric
from qcross.report import details, labels, plots
from qcross.report.coverage import NO_API_NOTE, NO_LINES_NOTE, PlatformCoverage
from qcross.report.drafts import build_draft
from qcross.report.overview import CampaignOverview
from qcross.triage.signatures import sanitize_message

DIAGRAM_WIDTH = 120
_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


def render_page(overview: CampaignOverview, coverage: dict[str, PlatformCoverage]) -> str:
    campaign, preset = overview.campaign, overview.campaign.settings.preset
    context = {"overview": overview, "campaign": campaign, "preset": preset, "metrics": overview.metrics}
    entries_by_id = {entry.finding.id: entry for entry in overview.findings}
    bias = compute_detectable_bias(preset.shots, preset.max_qubits)
    return escape_control_characters(
        _load_template().render(context, bias=bias, coverage=coverage, entries_by_id=entries_by_id)
    )


@cache
def _load_template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,.0f}".format, sanitize=sanitize_message)
    environment.globals.update(
        Metric=Metric,
        FLAG_LEVEL=FLAG_LEVEL,
        KS_LEVEL=KS_LEVEL,
        NO_API_NOTE=NO_API_NOTE,
        NO_LINES_NOTE=NO_LINES_NOTE,
        read_asset=lambda name: Markup((_TEMPLATE_DIRECTORY / name).read_text(encoding="utf-8")),
        build_draft=build_draft,
        draw_program=lambda program: draw(program, DIAGRAM_WIDTH),
        list_entries=lambda ids, entries_by_id: [entries_by_id[finding_id] for finding_id in ids],
        plots=plots,
        labels=labels,
        details=details,
    )
    return environment.get_template("page.html.j2")
