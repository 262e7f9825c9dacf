"""What Uvicorn's connections lack: a header limit, a stall timeout and a lingering close."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, cast

import httptools

from kgbuild.server.limits import MAX_CONNECTIONS, MAX_HEADER_BYTES, make_size_error

CHECK_INTERVAL_SECONDS = 1  # also the grace period for sending a 408 response before closing
MIN_EVICTION_STALL_SECONDS = 0.1
HEADERS_TOO_LARGE_RESPONSE = (
    "HTTP/1.1 400 Bad Request\r\ncontent-type: text/plain\r\nconnection: close\r\n\r\n"
    f"{make_size_error('the URL with the headers', MAX_HEADER_BYTES)}; use POST for a long query\n"
).encode()


class _TransportProxy:
    """The transport that the HTTP server's protocol sees. Closing it only calls `on_close`."""

    def __init__(self, transport: asyncio.Transport, on_close: Callable[[], None]) -> None:
        self._transport = transport
        self._on_close: Callable[[], None] | None = on_close  # None once closed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self._on_close:
            self._transport.write(data)

    def is_closing(self) -> bool:
        return not self._on_close or self._transport.is_closing()

    def close(self) -> None:
        on_close, self._on_close = self._on_close, None
        if on_close:
            on_close()


class GuardedConnection(asyncio.Protocol):
    """Enforces the limits, and forwards every event to the HTTP server's own protocol.

    It finds request boundaries with its own parser, so it reads none of the server's state.
    """

    def __init__(
        self, protocol: asyncio.Protocol, connections: set[GuardedConnection], stall_seconds: float
    ) -> None:
        """Wrap `protocol`, with a timeout of `stall_seconds`. `connections` holds all open ones."""
        self._protocol, self._connections = protocol, connections
        self._stall_seconds = stall_seconds
        self._parser = httptools.HttpRequestParser(self)
        self._header_bytes: int | None = 0  # None while a body is being received
        self._receiving_since: float | None = time.monotonic()  # while a request is incomplete
        self._blocked_since: float | None = None  # while the client is not reading the response
        self._buffered_bytes = 0
        self._is_lingering = False

    def get_stalled_seconds(self) -> float:
        """Return how long the server has been waiting for the client."""
        now = time.monotonic()
        return now - min(self._receiving_since or now, self._blocked_since or now)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._proxy = _TransportProxy(self._transport, self._close_transport)
        self._protocol.connection_made(cast(asyncio.Transport, self._proxy))
        self._schedule_check()
        self._connections.add(self)
        if len(self._connections) > MAX_CONNECTIONS:
            self._evict_stalled_connection()

    def connection_lost(self, error: Exception | None) -> None:
        self._timer.cancel()
        self._connections.discard(self)
        self._proxy.close()
        if not self._is_lingering:
            self._protocol.connection_lost(error)
        del self._parser  # breaks a reference cycle

    def data_received(self, data: bytes) -> None:
        if self._is_lingering:
            return
        self.on_message_begin()
        if self._header_bytes is not None:
            end_offset = data.find(b"\r\n\r\n")
            self._header_bytes += len(data) if end_offset < 0 else end_offset
            if self._header_bytes > MAX_HEADER_BYTES:
                self._proxy.write(HEADERS_TOO_LARGE_RESPONSE)
                self._proxy.close()
                return
        self._feed_parser(memoryview(data))
        self._protocol.data_received(data)

    def eof_received(self) -> bool | None:
        return self._protocol.eof_received()

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._blocked_since = None
        self._protocol.resume_writing()

    def on_message_begin(self) -> None:
        self._receiving_since = self._receiving_since or time.monotonic()

    def on_headers_complete(self) -> None:
        self._header_bytes = None

    def on_message_complete(self) -> None:
        self._header_bytes, self._receiving_since = 0, None

    def _close_transport(self) -> None:
        """Close the connection, in stages if a request is incomplete (RFC 9112, section 9.6).

        Closing a socket with unread input resets it, and the client may lose the response. So the
        input is discarded until the client closes its side or the stall timeout expires.
        """
        if self._receiving_since is None or self._transport.is_closing():
            self._transport.close()
            return
        self._is_lingering = True
        asyncio.get_running_loop().call_soon(self._protocol.connection_lost, None)
        self._transport.resume_reading()
        try:
            self._transport.write_eof()
        except OSError:  # the client has already reset the connection
            self._transport.abort()

    def _feed_parser(self, data: memoryview) -> None:
        while data:
            try:
                self._parser.feed_data(data)
                return
            except httptools.HttpParserUpgrade as upgrade:
                data = data[upgrade.args[0] :]  # upgrades are declined, so HTTP/1.1 continues
            except httptools.HttpParserError:
                return  # the wrapped protocol responds to an invalid request

    def _schedule_check(self) -> None:
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(CHECK_INTERVAL_SECONDS, self._check_stall)

    def _check_stall(self) -> None:
        buffered_bytes = self._transport.get_write_buffer_size()
        if buffered_bytes != self._buffered_bytes or not self._blocked_since:
            self._buffered_bytes = buffered_bytes
            self._blocked_since = time.monotonic() if buffered_bytes else None
        if self.get_stalled_seconds() > self._stall_seconds + CHECK_INTERVAL_SECONDS:
            self._transport.abort()
        else:
            self._schedule_check()

    def _evict_stalled_connection(self) -> None:
        """Abort the connection that has been stalled the longest."""
        connection = max(self._connections, key=GuardedConnection.get_stalled_seconds)
        if connection.get_stalled_seconds() > MIN_EVICTION_STALL_SECONDS:
            self._connections.discard(connection)
            connection._transport.abort()
