"""Persistence: a results directory holds one SQLite database and a reproducer for each finding."""

from qcross.records.results import Campaign, FindingEntry, Mark, ReviewStatus
from qcross.store.database import ResultsStore

__all__ = ["Campaign", "FindingEntry", "Mark", "ResultsStore", "ReviewStatus"]
