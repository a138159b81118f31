"""The schema of results.sqlite; see docs/results.md. A change requires a new version and a migration."""

FORMAT_VERSION = 2

_CREATE_FORMAT_1 = """
CREATE TABLE campaign (json TEXT NOT NULL);
CREATE TABLE counters (what TEXT, platform TEXT, key TEXT, amount REAL NOT NULL, PRIMARY KEY (what, platform, key));
CREATE TABLE policies (id INTEGER PRIMARY KEY, weights TEXT NOT NULL, num_triggers INTEGER NOT NULL);
CREATE TABLE triggers (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE batches (
    start INTEGER NOT NULL, stop INTEGER NOT NULL, policy INTEGER NOT NULL, digest INTEGER NOT NULL,
    ended_after REAL NOT NULL, cpu_seconds REAL NOT NULL, triage_seconds REAL NOT NULL
);
CREATE TABLE findings (id TEXT PRIMARY KEY, is_suspect INTEGER NOT NULL, found_after REAL NOT NULL, json TEXT NOT NULL);
CREATE TABLE hits (id TEXT PRIMARY KEY, count INTEGER NOT NULL);
CREATE TABLE untriaged (
    description TEXT PRIMARY KEY, count INTEGER NOT NULL, first_case INTEGER NOT NULL, example TEXT NOT NULL
);
CREATE TABLE harness_errors (
    description TEXT PRIMARY KEY, count INTEGER NOT NULL, first_case INTEGER NOT NULL, example TEXT NOT NULL
);
CREATE TABLE marks (id TEXT, from_baseline INTEGER, json TEXT NOT NULL, PRIMARY KEY (id, from_baseline));
CREATE TABLE replays (id TEXT NOT NULL, failed INTEGER NOT NULL);
"""
MIGRATIONS = {
    2: """
CREATE TABLE line_coverage (
    platform TEXT, release TEXT, path TEXT, executable BLOB NOT NULL, reached BLOB NOT NULL,
    PRIMARY KEY (platform, release, path)
);
""",
}
"""For each format version, the statements that produce it from the previous one."""
CREATE_TABLES = _CREATE_FORMAT_1 + "".join(MIGRATIONS.values())

_SUM_AMOUNTS = "ON CONFLICT DO UPDATE SET amount = amount + excluded.amount"
_SUM_COUNTS = "ON CONFLICT DO UPDATE SET count = count + excluded.count"
_COUNT_TABLES = ("hits", "untriaged", "harness_errors")

ADD_COUNTER = f"INSERT INTO counters VALUES (?, ?, ?, ?) {_SUM_AMOUNTS}"
ADD_HITS = f"INSERT INTO hits VALUES (?, ?) {_SUM_COUNTS}"
MERGE_COUNTS = (
    f"INSERT INTO counters SELECT * FROM other.counters WHERE true {_SUM_AMOUNTS}",
    *(f"INSERT INTO {table} SELECT * FROM other.{table} WHERE true {_SUM_COUNTS}" for table in _COUNT_TABLES),
    "INSERT INTO batches SELECT start, stop, 0, digest, ended_after, cpu_seconds, triage_seconds FROM other.batches",
)
"""Statements that add the counts of the database attached as `other`. Policies are needed only to resume."""
MERGE_REVIEWS = (
    "INSERT INTO replays SELECT * FROM other.replays",
    "INSERT OR REPLACE INTO marks SELECT * FROM other.marks WHERE from_baseline",
)
