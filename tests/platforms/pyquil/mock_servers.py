"""Mock quilc and QVM servers, which implement the protocols as qcs-sdk's clients define them.

python mock_servers.py quilc|qvm --host HOST --port PORT [--fault NAME]
"""

import argparse
import json
import os
import warnings
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from math import pi

import msgpack
import networkx as nx
import numpy as np
import zmq
from pyquil import Program
from pyquil.gates import CZ, RX, RZ, H
from pyquil.quilatom import substitute
from pyquil.quilbase import ClassicalMove, Declare, Gate, Measurement
from pyquil.simulation.tools import program_unitary

SERVER_VERSION = "1.99.0"


def decompose_gate(gate):
    """Decompose a one-qubit `gate` by its Euler angles."""
    (qubit,) = gate.get_qubit_indices()
    matrix = program_unitary(Program(Gate(gate.name, gate.params, [0])), 1).astype(complex)
    (upper_entry, _), (lower_entry, _) = matrix / np.sqrt(np.linalg.det(matrix))
    polar_angle, upper_phase, lower_phase = (
        2 * np.arctan2(abs(lower_entry), abs(upper_entry)),
        np.angle(upper_entry),
        np.angle(lower_entry),
    )
    return [
        RZ(-upper_phase - lower_phase, qubit),
        RX(pi / 2, qubit),
        RZ(polar_angle, qubit),
        RX(-pi / 2, qubit),
        RZ(lower_phase - upper_phase, qubit),
    ]


def decompose_cnot(control, target):
    return [*decompose_gate(H(target)), CZ(control, target), *decompose_gate(H(target))]


def compile_request(request, protoquil, fault):
    """Compile one-qubit gates, CZ and CNOT to CZ, and route with swaps that are not undone."""
    source, isa = Program(request["quil"]), request["target_device"]["isa"]
    topology = nx.Graph([tuple(map(int, edge.split("-"))) for edge in isa["2Q"]])
    wires = list(range(len(isa["1Q"])))
    if '"NAIVE"' not in request["quil"]:
        wires.reverse()
    output = Program([instruction for instruction in source if isinstance(instruction, Declare)])
    for gate in (instruction for instruction in source if isinstance(instruction, Gate)):
        qubits = gate.get_qubit_indices()
        if gate.modifiers or source.defined_gates or (len(qubits) > 1 and gate.name not in ("CZ", "CNOT")):
            raise TimeoutError
        if fault == "raises-error" and gate.name in ("S", "T"):
            raise ValueError({"S": "The queue is empty.", "T": "The matrix is singular."}[gate.name])
        if len(qubits) == 1:
            name = "X" if fault == "miscompiles" and gate.name == "H" else gate.name
            output += decompose_gate(Gate(name, gate.params, [wires[qubits[0]]]))
            continue
        path = nx.shortest_path(topology, *(wires[qubit] for qubit in qubits))
        for source_wire, target_wire in pairwise(path[:-1]) if fault != "does-not-route" else ():
            output += (
                decompose_cnot(source_wire, target_wire)
                + decompose_cnot(target_wire, source_wire)
                + decompose_cnot(source_wire, target_wire)
            )
            wires = [{source_wire: target_wire, target_wire: source_wire}.get(wire, wire) for wire in wires]
        pair = [wires[qubit] for qubit in qubits]
        output += decompose_cnot(*pair) if gate.name == "CNOT" else CZ(*pair)
    for instruction in source:
        if isinstance(instruction, Measurement):
            output.measure(wires[instruction.qubit.index], instruction.classical_reg)
    metadata = {"_type": "NativeQuilMetadata", "final_rewiring": [] if fault == "omits-rewiring" else wires}
    return {
        "_type": "NativeQuilResponse",
        "quil": output.out() + ("" if protoquil else "HALT\n"),
        "metadata": metadata if protoquil else None,
    }


def serve_quilc(host, port, fault):
    router = zmq.Context().socket(zmq.ROUTER)
    router.bind(f"tcp://{host}:{port}")
    while True:
        client, payload = router.recv_multipart()
        request = msgpack.unpackb(payload)
        try:
            if request["method"] == "get_version_info":
                result = {"quilc": SERVER_VERSION, "githash": "0000000"}
            elif fault == "exits":
                os._exit(1)
            elif fault == "hangs":
                continue
            else:
                result = compile_request(*request["params"]["*args"], request["params"]["protoquil"], fault)
            reply = {"_type": "RPCReply", "result": result}
        except TimeoutError:  # An unsupported input must be skipped, so report a server timeout.
            reply = {"_type": "RPCError", "error": "Execution timed out.  Note: time limit: 60 seconds."}
        except ValueError as error:
            reply = {"_type": "RPCError", "error": f"Unhandled error in host program:\n{error}"}
        router.send_multipart([client, msgpack.packb({"jsonrpc": "2.0", "id": request["id"], **reply})])


def simulate_request(request, fault):
    """Simulate gates and terminal measurements. Omit idle qubits, as the QVM does."""
    if request["type"] == "version":
        return f"{SERVER_VERSION} [0000000]".encode()
    if fault == "exits":
        os._exit(1)
    if fault == "raises-error":
        return json.dumps({"error_type": "qvm_error", "status": "The stack is empty."}).encode()
    program = Program(request["compiled-quil"])
    values = {
        instruction.left: instruction.right
        for instruction in program
        if isinstance(instruction, ClassicalMove)
    }
    used_qubits = sorted(program.get_qubit_indices())
    gates = [instruction for instruction in program if isinstance(instruction, Gate)]
    for gate in gates:
        gate.params = [substitute(angle, values) for angle in gate.params]
        gate.qubits = [used_qubits.index(qubit) for qubit in gate.get_qubit_indices()]
    state = program_unitary(Program(gates), len(used_qubits))[:, 0]
    if request["type"] == "wavefunction":
        return state.astype(">c16").tobytes()
    outcomes = np.random.default_rng(request["rng-seed"]).choice(
        len(state), request["trials"], p=abs(state) ** 2
    )
    if fault == "biases-samples":
        outcomes[::2] = 0
    region_sizes = {name: program.declarations[name].memory_size for name in request["addresses"]}
    memory = {
        name: np.zeros((len(outcomes), register_size), dtype=int)
        for name, register_size in region_sizes.items()
    }
    for instruction in program:
        if isinstance(instruction, Measurement):
            bit = instruction.classical_reg
            memory[bit.name][:, bit.offset] = outcomes >> used_qubits.index(instruction.qubit.index) & 1
    return json.dumps({name: rows.tolist() for name, rows in memory.items()}).encode()


def serve_qvm(host, port, fault):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = simulate_request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), fault)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    HTTPServer((host, port), Handler).serve_forever()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser()
    parser.add_argument("program")
    parser.add_argument("--host", required=True)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--fault")
    arguments, _ = parser.parse_known_args()
    {"quilc": serve_quilc, "qvm": serve_qvm}[arguments.program](
        arguments.host, arguments.port, arguments.fault
    )
