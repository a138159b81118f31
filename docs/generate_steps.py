"""Writes docs/steps.md from the platforms' declarations. Run `./run python docs/generate_steps.py`."""

from pathlib import Path

from qcross.cases import plugins
from qcross.platforms import Platform, Sampler, Simulator, Step
from qcross.program import Program

PATH = Path(__file__).with_name("steps.md")
PAGE_HEADER = """# Steps

`docs/generate_steps.py` generates this page. "Checked" is what the output must have in common with the reference for
a circuit of ordinary gates and default options; [Oracles](oracles.md) and each platform's page give the details.
"Function" is in `qcross/platforms/<platform>/runtime/`.
"""


def format_step(step: Step) -> str:
    contract = step.get_contract(Program(1, ()), {name: choices[0] for name, choices in step.options.items()})
    property_name = "samples" if isinstance(step, Sampler) else contract.preserves.name.lower()
    if isinstance(step, Simulator):
        property_name = step.output.name
    property_name += ", from zeros" if contract.requires_zero_state else ""
    function = f"`{step.call}`" if step.call else ""
    releases = ", ".join(filter(None, (step.since and f">={step.since}", step.until and f"<{step.until}")))
    cells = (f"`{step.name}`", step.relation, property_name, ", ".join(step.options), releases, function)
    return f"| {' | '.join(cells)} |"


def format_platform(platform: Platform) -> str:
    header = "| Step | Relation | Checked | Options | Releases | Function |\n|---|---|---|---|---|---|"
    rows = "\n".join(map(format_step, (platform.build, *platform.steps)))
    return f"## {platform.display_name}\n\n{header}\n{rows}\n"


def render_page() -> str:
    return "\n".join([PAGE_HEADER, *map(format_platform, plugins.load_platforms().values())])


if __name__ == "__main__":
    PATH.write_text(render_page(), "utf-8")
