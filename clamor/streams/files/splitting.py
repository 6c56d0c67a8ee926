"""Cuts bytes into records as they arrive, never holding much more than one record."""

import re

from clamor.streams.formats import MAX_RECORD

_STRING = rb'(?:[^"\\\n]++|\\.)*+'
_REST_OF_STRING = re.compile(_STRING)
# Up to the next brace, or to a quote whose string does not close on its line or has not arrived.
_TO_BRACE = re.compile(rb'(?:[^"{}]++|"%s")*+' % _STRING)
_BETWEEN = b"[],; \t\r\n"


class LineSplitter:
    """A line past the limit is given at once, cut just past it, so that `decode` rejects it."""

    def __init__(self) -> None:
        self._open = bytearray()
        self._skipping = False

    def feed(self, chunk: bytes) -> list[bytes]:
        *lines, rest = chunk.split(b"\n")
        if lines:
            lines[:1] = [] if self._skipping else [(bytes(self._open) + lines[0])[: MAX_RECORD + 1]]
            self._open, self._skipping = bytearray(), False
        if not self._skipping:
            self._open += rest
        if len(self._open) > MAX_RECORD:
            lines.append(bytes(self._open[: MAX_RECORD + 1]))
            self._open, self._skipping = bytearray(), True
        return lines

    def finish(self) -> list[bytes]:
        return [bytes(self._open)] if self._open else []


class ObjectSplitter:
    """Finds the objects of a JSON array, or objects that follow each other over many lines.

    What else stands between them is given too, to be rejected.
    """

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._scanned = 0
        self._in_string = False
        self._depth = 0
        self._indent = b""

    @property
    def overflowed(self) -> bool:
        """An object is past the limit. There is then no telling where the next one starts."""
        return len(self._buffer) > MAX_RECORD

    def feed(self, chunk: bytes) -> list[bytes]:
        self._buffer += chunk
        found = []
        while (at := self._next_brace()) is not None:
            if self._buffer[at] == ord("}"):
                self._depth = max(self._depth - 1, 0)
                if not self._depth:
                    found.append(self._cut(at + 1))
            elif self._depth and not self._starts_entry(at):
                self._depth += 1
            else:
                self._indent = self._indent_before(at)
                found.append(self._cut(at))
                self._depth = 1
        return [record for record in found if record]

    def finish(self) -> list[bytes]:
        rest = self._cut(MAX_RECORD + 1) if not self.overflowed else self._buffer[: MAX_RECORD + 1]
        return [bytes(rest)] if rest else []

    def _next_brace(self) -> int | None:
        while True:
            pattern = _REST_OF_STRING if self._in_string else _TO_BRACE
            match = pattern.match(self._buffer, self._scanned)
            self._scanned = at = match.end() if match else self._scanned
            following = self._buffer[at : at + 2]
            if not following or (self._in_string and following == b"\\"):
                return None
            self._scanned += 1
            if not self._in_string and following[0] != ord('"'):
                return at
            self._in_string = not self._in_string

    def _indent_before(self, at: int) -> bytes:
        _, newline, indent = bytes(self._buffer[max(at - 20, 0) : at]).rpartition(b"\n")
        return newline + indent if newline and not indent.strip() else b""

    def _starts_entry(self, at: int) -> bool:
        """A brace under the one that opened the current object means that it was never closed."""
        return self._buffer.startswith(b'\n{"', at - 1) or (
            bool(self._indent)
            and self._buffer.endswith(self._indent, 0, at)
            and not self._buffer.startswith(b"{" + self._indent + b'"')  # JSON with no indentation
        )

    def _cut(self, end: int) -> bytes:
        record = bytes(self._buffer[:end]).strip(_BETWEEN)
        del self._buffer[:end]
        self._scanned -= end
        return record
