"""The wire protocol between QCross and its child processes, over a Unix socket.

A message is an 8-byte big-endian length and then a pickle of protocol 4 that holds only built-in types and the
classes of MESSAGE_MODULES. Both formats are fixed, so the two sides may have any releases of Python and NumPy.
`multiprocessing.connection` is not used, because its handshakes change between Python versions.
"""

import io
import pickle
import socket
from typing import Any, Self

from qcross.runtime import protocol
from qcross.runtime.api import messages
from qcross.runtime.tracing import messages as trace_messages

HEADER_BYTES = 8
PICKLE_PROTOCOL = 4
MESSAGE_MODULES = (protocol.__name__, messages.__name__, trace_messages.__name__)
BUILTIN_TYPES: tuple[type[Any], ...] = (str, int, float, complex, tuple, list, dict)


class _BuiltinPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Called for each value that has no opcode of its own, and so would be sent as a reference to a class."""
        if type(value) is complex or any(value is builtin_type for builtin_type in BUILTIN_TYPES):
            return NotImplemented
        if (value if isinstance(value, type) else type(value)).__module__ in MESSAGE_MODULES:
            return NotImplemented
        for builtin_type in BUILTIN_TYPES:
            if isinstance(value, builtin_type):  # Such as NumPy's float64, or a named tuple.
                return builtin_type, (builtin_type(value),)
        raise TypeError(f"A message may contain only built-in types, not {type(value).__qualname__}.")


def encode_message(message: Any) -> bytes:
    buffer = io.BytesIO()
    _BuiltinPickler(buffer, PICKLE_PROTOCOL).dump(message)
    return buffer.tell().to_bytes(HEADER_BYTES, "big") + buffer.getvalue()


class Channel:
    """One end of a connection.

    A transfer raises TimeoutError after `timeout_seconds`, and EOFError or ConnectionError if the other end has
    closed. Only a child, which waits for requests until its parent exits, has no timeout.
    """

    def __init__(self, endpoint: socket.socket, timeout_seconds: float | None) -> None:
        self._socket, self._timeout_seconds = endpoint, timeout_seconds
        endpoint.set_inheritable(False)
        endpoint.settimeout(timeout_seconds)

    @classmethod
    def open_to_parent(cls, descriptor: int) -> Self:
        return cls(socket.socket(fileno=descriptor), timeout_seconds=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._socket.close()

    def send(self, message: Any) -> None:
        self.send_encoded(encode_message(message))

    def send_encoded(self, payload: bytes) -> None:
        self._socket.sendall(payload)

    def receive(self) -> Any:
        return pickle.loads(self._receive_exactly(int.from_bytes(self._receive_exactly(HEADER_BYTES), "big")))

    def send_descriptor(self, descriptor: int) -> None:
        socket.send_fds(self._socket, [b"\0"], [descriptor])

    def receive_descriptor(self) -> int:
        _, descriptors, _, _ = socket.recv_fds(self._socket, 1, 1)
        if not descriptors:
            raise EOFError
        return descriptors[0]

    def poll(self, timeout_seconds: float) -> bool:
        """Return whether a message arrives, or the other end closes, within `timeout_seconds`."""
        self._socket.settimeout(timeout_seconds)
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except (TimeoutError, BlockingIOError):
            return False
        except ConnectionError:
            pass
        finally:
            self._socket.settimeout(self._timeout_seconds)
        return True

    def _receive_exactly(self, byte_count: int) -> bytearray:
        buffer = bytearray(byte_count)
        unfilled_view = memoryview(buffer)
        while unfilled_view:
            if not (received_count := self._socket.recv_into(unfilled_view)):
                raise EOFError
            unfilled_view = unfilled_view[received_count:]
        return buffer
