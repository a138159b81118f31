from xml.etree.ElementTree import Element, SubElement, indent, tostring

from qcross.escaping import escape_control_characters, to_single_line
from qcross.report.details import get_detail_fields
from qcross.report.labels import describe_outcome, format_count, get_kind_label
from qcross.report.overview import CampaignOverview
from qcross.store import FindingEntry

_COUNTED_TAGS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render_junit(overview: CampaignOverview) -> str:
    root = Element("testsuites", name="qcross", time=f"{overview.campaign.elapsed_seconds:.1f}")
    suite_names = "findings", "relations", "harness"
    findings, relations, harness_suite = (SubElement(root, "testsuite", name=name) for name in suite_names)
    for entry in overview.findings:
        _add_finding(findings, entry)
    for (platform, relation), counts in overview.relation_counts.items():
        if counts.runs and not counts.failures:
            _add_test_case(relations, platform, relation)
    for error in overview.harness_errors:
        case = _add_test_case(harness_suite, "qcross", error.description)
        element = SubElement(case, "error", message=to_single_line(error.description), type="harness error")
        count_text = format_count(error.count, "harness error")
        element.text = f"{count_text}, first in case {error.first_case_number}."
    for group in (root, *root):
        group.attrib |= {name: str(len(group.findall(f".//{tag}"))) for name, tag in _COUNTED_TAGS.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_test_case(suite: Element, class_name: str, name: str) -> Element:
    qualified_name = to_single_line(f"{suite.get('name')}.{class_name}")
    return SubElement(suite, "testcase", classname=qualified_name, name=to_single_line(name))


def _add_finding(suite: Element, entry: FindingEntry) -> None:
    finding, fields = entry.finding, get_detail_fields(entry)
    case = _add_test_case(suite, finding.platform, f"{finding.id} {finding.title}")
    if not entry.is_new:
        SubElement(case, "skipped", message=to_single_line(fields["Status"]))
        return
    message = to_single_line(finding.message)
    field_lines = "\n".join(f"{name}: {text}" for name, text in fields.items())
    field_lines += "".join(
        f"\nSame cause: {shape.finding.id} {shape.finding.title}" for shape in entry.shapes
    )
    details = escape_control_characters("\n\n".join((describe_outcome(finding), field_lines, finding.script)))
    SubElement(case, "failure", message=message, type=get_kind_label(finding)).text = details
