-- A short campaign's results in format 2, with two source files. Never edit this file: add one for each new format.
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE batches (
    start INTEGER NOT NULL, stop INTEGER NOT NULL, policy INTEGER NOT NULL, digest INTEGER NOT NULL,
    ended_after REAL NOT NULL, cpu_seconds REAL NOT NULL, triage_seconds REAL NOT NULL
);
INSERT INTO "batches" VALUES(0,3,1,3902163058,1.7277281019996735,9.849005265,0.0);
INSERT INTO "batches" VALUES(3,6,1,3920120835,4.9319543349993182,3.168838523999999,0.0);
INSERT INTO "batches" VALUES(6,8,1,3114170460,14.106052334998822,9.0632137250000078,0.0);
INSERT INTO "batches" VALUES(8,19,1,870430623,15.889526359998854,1.4172861660000073,0.0);
INSERT INTO "batches" VALUES(19,25,1,2626184917,17.272768989001634,0.95010245700000295,0.0);
CREATE TABLE campaign (json TEXT NOT NULL);
INSERT INTO "campaign" VALUES('{"settings":{"preset":{"description":"MorphQ''s generator and thirteen relations. Every execution is sampled, and runs repeat exactly.","platforms":["cirq"],"generators":{"morphq":1.0},"relations":["backend","cirq-qiskit-roundtrip","coupling-map","extra-register","gate-set","null-effect","optimization","parameters","partition","qasm3-roundtrip","qubit-order","serialization","text-roundtrip"],"steps":[],"options":{},"max_relations":4,"max_qubits":11,"sampled_share":1.0,"adaptive":false,"shots":2048,"deadline_seconds":60.0,"memory_mb":4096},"seed":0,"interpreters":{},"corpus":[],"services":{},"use_catalog":true},"preset_name":"thesis","started":"2027-01-10T03:38:04+00:00","versions":{"python":"3.14.8","cirq-core":"1.8.0"},"budget_seconds":null,"budget_cases":25,"seconds":17.275911541000823,"stopped_because":"cases","missing_requirements":{}}');
CREATE TABLE counters (what TEXT, platform TEXT, key TEXT, amount REAL NOT NULL, PRIMARY KEY (what, platform, key));
INSERT INTO "counters" VALUES('arm cases','','sampled',25.0);
INSERT INTO "counters" VALUES('arm judged','','sampled',25.0);
INSERT INTO "counters" VALUES('executions','cirq','',49.0);
INSERT INTO "counters" VALUES('fit tests','','',49.0);
INSERT INTO "counters" VALUES('runs','cirq','gate-set',5.0);
INSERT INTO "counters" VALUES('runs','cirq','serialization',6.0);
INSERT INTO "counters" VALUES('ks tests','','',24.0);
INSERT INTO "counters" VALUES('arm seconds','','sampled',16.259283763000017);
INSERT INTO "counters" VALUES('cases','','',25.0);
INSERT INTO "counters" VALUES('runs','cirq','text-roundtrip',6.0);
INSERT INTO "counters" VALUES('runs','cirq','qasm3-roundtrip',7.0);
INSERT INTO "counters" VALUES('cpu seconds','','',24.448446137000019);
INSERT INTO "counters" VALUES('sdk seconds','','',14.405643000000007);
INSERT INTO "counters" VALUES('runs','cirq','coupling-map',3.0);
INSERT INTO "counters" VALUES('runs','cirq','qubit-order',5.0);
INSERT INTO "counters" VALUES('runs','cirq','backend',4.0);
INSERT INTO "counters" VALUES('runs','cirq','parameters',5.0);
INSERT INTO "counters" VALUES('runs','cirq','extra-register',6.0);
INSERT INTO "counters" VALUES('runs','cirq','optimization',4.0);
INSERT INTO "counters" VALUES('skip reasons','cirq','cirq Simulator.run: shots exceeds the limit for per-shot simulation',1.0);
INSERT INTO "counters" VALUES('skips','cirq','extra-register',1.0);
INSERT INTO "counters" VALUES('skips','cirq','text-roundtrip',1.0);
INSERT INTO "counters" VALUES('skips','cirq','coupling-map',1.0);
INSERT INTO "counters" VALUES('runs','cirq','null-effect',1.0);
CREATE TABLE findings (id TEXT PRIMARY KEY, is_suspect INTEGER NOT NULL, found_after REAL NOT NULL, json TEXT NOT NULL);
CREATE TABLE harness_errors (
    description TEXT PRIMARY KEY, count INTEGER NOT NULL, first_case INTEGER NOT NULL, example TEXT NOT NULL
);
CREATE TABLE hits (id TEXT PRIMARY KEY, count INTEGER NOT NULL);
CREATE TABLE line_coverage (
    platform TEXT, release TEXT, path TEXT, executable BLOB NOT NULL, reached BLOB NOT NULL,
    PRIMARY KEY (platform, release, path)
);
INSERT INTO "line_coverage" VALUES('cirq','cirq-core 1.8.0','cirq/ops/wait_gate.py',X'00000000000000F6F58F244792A448F2E3110000F000',X'00');
INSERT INTO "line_coverage" VALUES('cirq','cirq-core 1.8.0','cirq/ops/swap_gates.py',X'0000000000000000008817FFE19CFDE7FF70E3393F0000000080F81F4EDFCFFECFFF617CFE61',X'0000000000000000000800000080FC050000A001000000000080F81F40DFCFFE0B000054AE00');
CREATE TABLE marks (id TEXT, from_baseline INTEGER, json TEXT NOT NULL, PRIMARY KEY (id, from_baseline));
CREATE TABLE policies (id INTEGER PRIMARY KEY, weights TEXT NOT NULL, num_triggers INTEGER NOT NULL);
INSERT INTO "policies" VALUES(1,'{"weights": {"cirq/Simulator.run": 0.0, "cirq/DensityMatrixSimulator.run": 0.0, "cirq/CliffordSimulator.run": 0.0, "cirq/Simulator.simulate": 0.0, "cirq/DensityMatrixSimulator.simulate": 0.0, "cirq/CliffordSimulator.simulate": 0.0, "cirq/unitary": 0.0, "cirq/RouteCQC": 0.0, "cirq/CZTargetGateset": 0.0, "cirq/CZTargetGateset-stratified": 0.0, "cirq/SqrtIswapTargetGateset": 0.0, "cirq/eject_z": 0.0, "cirq/eject_phased_paulis": 0.0, "cirq/drop_negligible_operations": 0.0, "cirq/expand_composite": 0.0, "cirq/merge_k_qubit_unitaries": 0.0, "cirq/merge_single_qubit_gates_to_phased_x_and_z": 0.0, "cirq/merge_single_qubit_gates_to_phxz": 0.0, "cirq/merge_single_qubit_moments_to_phxz": 0.0, "cirq/resolve_parameters": 0.0, "cirq/to_qasm-3 > cirq/circuit_from_qasm-3": 0.0, "cirq/json": 0.0, "cirq/pickle": 0.0, "cirq/to_qasm > cirq/circuit_from_qasm": 0.0, "cirq/to_qasm-conditions > cirq/circuit_from_qasm": 0.0, "sampled": 5.0}, "invitations": {}}',0);
CREATE TABLE replays (id TEXT NOT NULL, failed INTEGER NOT NULL);
CREATE TABLE triggers (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE untriaged (
    description TEXT PRIMARY KEY, count INTEGER NOT NULL, first_case INTEGER NOT NULL, example TEXT NOT NULL
);
COMMIT;
