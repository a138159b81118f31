from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from qcross.cli.options import DirectoryOption, FindingIdArgument, TrustOption, open_results
from qcross.cli.output import print_escaped_text, print_status
from qcross.errors import BadInput

_REPO_HELP = "Also find the commit, in this clone of the SDK."
_GOOD_HELP = "A commit without the bug. Releases are then not searched."
_BAD_HELP = "A commit with the bug, for --good. [default: HEAD]"


def bisect_finding(
    finding_id: FindingIdArgument,
    results_directory: DirectoryOption = None,
    trust: TrustOption = False,
    repository_path: Annotated[Path | None, Option("--repo", metavar="PATH", help=_REPO_HELP)] = None,
    good_revision: Annotated[str | None, Option("--good", metavar="COMMIT", help=_GOOD_HELP)] = None,
    bad_revision: Annotated[str | None, Option("--bad", metavar="COMMIT", help=_BAD_HELP)] = None,
) -> None:
    """Find the first bad and first fixed release, or commit. Downloads releases from your package index."""
    from qcross.campaign.replays import choose_interpreters
    from qcross.execution.environments.interpreters import InterpreterProvider
    from qcross.store.trust import get_script_executable, require_trust
    from qcross.triage.history import CommitSearch, HistorySearch

    if (good_revision and not repository_path) or (bad_revision and not good_revision):
        raise BadInput("--good needs --repo, and --bad needs --good.")
    with open_results(results_directory) as store:
        finding = store.get_entry(finding_id).finding
        if finding.unconfirmed_reason:
            raise BadInput(f"{finding.id} is a suspect, so it has no failing script to bisect.")
        if finding.services:
            raise BadInput(f"{finding.id} needs {finding.services[0]}, which is not on a package index.")
        require_trust([get_script_executable(finding)], store.directory, is_approved=trust)
        search, commit_search = HistorySearch(finding, print_status), None
        if repository_path:
            (interpreters,) = choose_interpreters(store, [finding], InterpreterProvider(), is_approved=trust)
            commit_search = CommitSearch(search, repository_path, interpreters[finding.platform])

        def record_history(sentence: str) -> None:
            sentences.append(sentence)
            store.update_finding(replace(finding, release_history=" ".join(sentences)))
            print_escaped_text(sentence)

        sentences: list[str] = []
        if commit_search and good_revision:
            record_history(commit_search.describe_first_bad_commit(good_revision, bad_revision or "HEAD"))
            return
        releases = search.bisect_releases()
        record_history(releases.format_summary(finding.upstream_project.package))
        for sentence in commit_search.describe_commits(releases) if commit_search else ():
            record_history(sentence)
