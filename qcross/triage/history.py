"""Searches an SDK's releases, and then its commits, for those that introduce and fix a finding."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from packaging.version import InvalidVersion, Version

from qcross.cases import plugins
from qcross.errors import BadInput, InstallError
from qcross.execution.environments.interpreters import InterpreterProvider
from qcross.execution.source_trees import find_repository_prefix
from qcross.records.findings import Finding
from qcross.triage.bisection import BisectionResult, bisect_releases
from qcross.triage.commits import CheckoutInstaller, Repository, bisect_commits
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.releases import install_release, list_releases


class HistorySearch:
    def __init__(self, finding: Finding, report: Callable[[str], None]) -> None:
        self.finding, self.report = finding, report
        self.platform, self.project = plugins.load_platforms()[finding.platform], finding.upstream_project
        other_platforms = set(finding.script_platforms) - {finding.platform}
        self._other_interpreters = InterpreterProvider().require_interpreters(other_platforms)

    def has_bug(self, label: str, install: Callable[[], str]) -> bool | None:
        """Run the reproducer in the interpreter that `install` returns. Return None if it cannot run there."""
        try:
            interpreters = self._other_interpreters | {self.platform.name: install()}
        except InstallError:
            is_affected, outcome_text = None, "cannot be installed"
        else:
            with ScriptRunner() as script_runner:
                run = script_runner.rerun_finding(self.finding, interpreters)
            if run.reproduces_failure(self.finding.exit_reason):
                is_affected, outcome_text = True, "fails"
            elif run.exit_reason:
                is_affected, outcome_text = None, f"cannot run: {run.last_line}"
            else:
                is_affected, outcome_text = False, "passes"
        self.report(f"{label}: {outcome_text}")
        return is_affected

    def bisect_releases(self) -> BisectionResult:
        package = self.project.package
        bad_release = self.finding.versions.get(package, "")
        try:
            Version(bad_release)  # `bad_release` is interpolated into a requirement.
        except InvalidVersion:
            raise BadInput(
                f"{self.finding.id} records {bad_release!r} as the release of {package}."
            ) from None
        try:
            releases = list_releases(package, self.project.oldest_release)
        except InstallError as error:
            raise BadInput(f"Cannot list the releases of {package}: {error}") from None

        def has_bug(release: str) -> bool | None:
            return self.has_bug(
                f"{package} {release}", partial(install_release, self.platform, package, release)
            )

        return bisect_releases(sorted({bad_release, *releases}, key=Version), bad_release, has_bug)


class CommitSearch:
    def __init__(self, search: HistorySearch, repository_path: Path, interpreter: str) -> None:
        self._search, self._repository, self._interpreter = search, Repository(repository_path), interpreter
        self._repository.run_git("rev-parse", "--git-dir")
        if find_repository_prefix(repository_path, module := search.project.modules[0]) is None:
            raise BadInput(
                f"--repo {repository_path} is not a clone of {search.project.repository}: no {module}/."
            )

    def describe_commits(self, releases: BisectionResult) -> Iterator[str]:
        if releases.last_good:
            good_commit, bad_commit = map(self._get_release_commit, (releases.last_good, releases.first_bad))
            yield self.describe_first_bad_commit(good_commit, bad_commit)
        else:
            self._search.report("No release passes, so no commit is known to be good. Pass one with --good.")
        if releases.first_fixed:
            bad_commit, fixed_commit = map(
                self._get_release_commit, (releases.last_bad, releases.first_fixed)
            )
            yield self._describe_boundary(bad_commit, fixed_commit, is_fix=True)

    def describe_first_bad_commit(self, good_revision: str, bad_revision: str) -> str:
        return self._describe_boundary(*map(self._repository.require_commit, (good_revision, bad_revision)))

    def _get_release_commit(self, release: str) -> str:
        search, commit = self._search, self._repository.find_release_commit(release)
        # A build from a checkout may have any version, including that of the last release.
        is_checkout = search.finding.is_regression or (not commit and Version(release).is_prerelease)
        if is_checkout and release == search.finding.versions[search.project.package]:
            return self._repository.require_commit("HEAD")
        if not commit:
            hint = "Run `git fetch --tags`, or pass --good and --bad."
            raise BadInput(f"{self._repository.path} has no tag v{release} or {release}. {hint}")
        return commit

    def _describe_boundary(self, old_commit: str, new_commit: str, /, *, is_fix: bool = False) -> str:
        search, repository = self._search, self._repository
        with repository.create_worktree() as worktree:
            installer = CheckoutInstaller(worktree, search.platform, search.project, self._interpreter)

            def is_new(commit: str) -> bool | None:
                has_bug = search.has_bug(repository.describe_commit(commit), installer.install_checkout)
                return None if has_bug is None else has_bug != is_fix

            # Git trusts both ends, and would blame the commit beside one that is wrong.
            for commit, expected in ((new_commit, True), (old_commit, False)):
                worktree.run_git("checkout", "--force", "--detach", commit)
                if is_new(commit) is not expected:
                    outcome = "fail" if expected != is_fix else "pass"
                    hint = "Pass other commits with --good and --bad."
                    raise BadInput(
                        f"The script does not {outcome} on {repository.describe_commit(commit)}. {hint}"
                    )
            worktree.run_git("reset", "--hard")
            commits = bisect_commits(worktree, old_commit, new_commit, is_new)
        subject = "The commit that fixes it" if is_fix else "The first bad commit"
        if len(commits) == 1:
            return f"{subject} is {repository.describe_commit(commits[0])}."
        candidates = ", ".join(commit[:12] for commit in commits)
        return f"{subject} is one of {candidates}; the script cannot run on all of them."
