"""One connection to the broker: blocking calls on top of paho's network thread.

paho's reconnection stays off, as it would resend messages behind the outbox's back.
"""

import collections
import contextlib
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from edge.config.mqtt import Mqtt
from edge.core.errors import NotDeliveredError
from edge.core.message import Message
from edge.mqtt import credentials

KEEPALIVE_S = 60
MAX_IN_FLIGHT = 20
PUBLISH_OVERHEAD = 10  # bytes of a packet beyond its topic and payload, at most


class ConnectionClosedError(NotDeliveredError):
    """The broker or the network ended the connection."""


class _Client(Client):
    """paho has no callback for the end of its thread, and does not say why connecting failed."""

    on_exit: Callable[[Exception | None], None]

    def loop_forever(self, *_: Any, **__: Any) -> Any:
        try:
            super().loop_forever(retry_first_connection=False)
        except Exception as error:
            return self.on_exit(error)
        return self.on_exit(None)


class Link:
    """Every call raises NotDeliveredError once the broker has been silent for `timeout` s."""

    def __init__(self, settings: Mqtt, client_id: str, version_5: bool, timeout: float) -> None:
        self.settings, self.version_5, self._timeout = settings, version_5, timeout
        self.name = f"the broker at {settings.address}"
        self.max_in_flight, self._max_packet = MAX_IN_FLIGHT, 2**28
        self.activity = threading.Event()  # set when a message arrives or the connection ends
        self._changed = threading.Condition()  # guards what the callbacks write
        self._inbox: collections.deque[Message] = collections.deque(maxlen=500)
        self._acks: dict[int, ReasonCode] = {}
        self._connack: ReasonCode | None = None
        self._error: Exception | None = None
        self._disconnect_reason = ""
        self._closing = self._ended = False
        self._client = client = _Client(
            CallbackAPIVersion.VERSION2,
            client_id=client_id,
            protocol=MQTTv5 if version_5 else MQTTv311,
            reconnect_on_failure=False,
        )
        client.connect_timeout = timeout
        client.on_socket_open, client.on_exit = self._on_socket_open, self._on_exit
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_message = self._on_message
        client.on_publish = lambda _c, _u, mid, code, _p: self._on_ack(mid, [code])
        client.on_subscribe = lambda _c, _u, mid, codes, _p: self._on_ack(mid, codes)

    def connect(self, will: Message | None, deadline: float) -> ReasonCode:
        client, settings = self._client, self.settings
        if settings.username:
            client.username_pw_set(settings.username, credentials.password(settings))
        if settings.uses_tls:
            client.tls_set_context(credentials.tls_context(settings))
        if will:
            client.will_set(will.topic, will.payload, qos=1, retain=True)
        client.connect_async(settings.host, settings.broker_port, KEEPALIVE_S)
        client.loop_start()
        self._wait(lambda: self._ended or self._connack is not None, deadline - time.monotonic())
        if self._connack is not None:
            return self._connack
        if isinstance(self._error, OSError | UnicodeError):
            raise self._error
        raise self._closed_error() if self._ended else TimeoutError

    def disconnect(self) -> None:
        """Without this, closing makes the broker publish the will."""
        self._client.disconnect()
        self._wait(lambda: self._ended, self._timeout)

    def close(self) -> None:
        # Not loop_stop(), which waits for every acknowledgement and for a name lookup.
        with self._changed:
            self._closing = True
            self._release_sockets()
        if isinstance(sock := self._client.socket(), socket.socket):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(sock, socket.SHUT_RDWR)  # below TLS, which paho is using
            self._wait(lambda: self._ended, self._timeout)

    def publish(self, messages: Sequence[Message]) -> Iterator[str | None]:
        """For each message, None if the broker acknowledged it, else its reason."""
        mids = [
            self._client.publish(m.topic, m.payload, qos=1, retain=m.retain).mid
            if len(m.topic.encode()) + len(m.payload) + PUBLISH_OVERHEAD <= self._max_packet
            else None
            for m in messages
        ]
        return ("Packet too large" if mid is None else self._wait_for_ack(mid) for mid in mids)

    def publish_one(self, message: Message) -> str | None:
        return next(self.publish([message]))

    def subscribe(self, topics: Sequence[str], qos: int = 0) -> str | None:
        if self.version_5:
            # Otherwise a retained command would pass for a live one when it is first published.
            options = SubscribeOptions(qos, retainAsPublished=True)
            _, mid = self._client.subscribe([(topic, options) for topic in topics])
        else:
            _, mid = self._client.subscribe([(topic, qos) for topic in topics])
        if mid is None:
            raise self._closed_error()
        return self._wait_for_ack(mid)

    @contextlib.contextmanager
    def subscribed(self, topics: Sequence[str]) -> Iterator[None]:
        """Subscribe for a while, then drop what came on these topics."""
        self.subscribe(topics)
        yield
        self._client.unsubscribe(list(topics))
        with self._changed:
            others = [message for message in self._inbox if message.topic not in topics]
            self._inbox.clear()
            self._inbox.extend(others)

    def wait_for_message(self, topic: str, seconds: float, payload: bytes | None = None) -> bool:
        return self._wait(
            lambda: any(m.topic == topic and payload in (None, m.payload) for m in self._inbox),
            seconds,
        )

    def take_messages(self) -> Iterator[Message]:
        """Those that have arrived so far. Then raise, if the connection has ended."""
        for _ in range(len(self._inbox)):
            yield self._inbox.popleft()
        if self._ended:
            raise self._closed_error()

    def _wait(self, done: Callable[[], bool], seconds: float) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: done() or self._ended, seconds)
            if not (result := done()) and self._ended:
                raise self._closed_error()
            return result

    def _wait_for_ack(self, mid: int) -> str | None:
        if not self._wait(lambda: mid in self._acks, self._timeout):
            raise NotDeliveredError(f"{self.name} has stopped answering")
        code = self._acks.pop(mid)
        return str(code) if code.is_failure else None

    def _release_sockets(self) -> None:
        if self._closing and self._ended:  # paho leaves two to the garbage collector
            self._client._reset_sockets()

    def _closed_error(self) -> ConnectionClosedError:
        return ConnectionClosedError(f"{self.name} closed the connection{self._disconnect_reason}")

    def _on_socket_open(self, _c: Client, _u: Any, sock: Any) -> None:
        if self._closing:  # a late login would take the next connection's client id
            sock.close()
            raise TimeoutError
        # Otherwise each batch would wait for a delayed acknowledgement.
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _on_connect(self, _c: Client, _u: Any, _f: Any, code: ReasonCode, limits: Any) -> None:
        self.max_in_flight = min(MAX_IN_FLIGHT, getattr(limits, "ReceiveMaximum", MAX_IN_FLIGHT))
        self._max_packet = getattr(limits, "MaximumPacketSize", self._max_packet)
        with self._changed:
            self._connack = code
            self._changed.notify()

    def _on_ack(self, mid: int, codes: list[ReasonCode]) -> None:
        with self._changed:
            self._acks[mid] = max(codes, key=lambda code: code.value)
            self._changed.notify()

    def _on_message(self, _c: Client, _u: Any, message: MQTTMessage) -> None:
        with self._changed:
            self._inbox.append(Message(message.topic, bytes(message.payload), bool(message.retain)))
            self.activity.set()
            self._changed.notify()

    def _on_disconnect(self, _c: Client, _u: Any, flags: Any, code: ReasonCode, _p: Any) -> None:
        if flags.is_disconnect_packet_from_server and code.is_failure:
            self._disconnect_reason = f" ({code})"

    def _on_exit(self, error: Exception | None) -> None:
        with self._changed:
            self._error, self._ended = error, True
            self._release_sockets()
            self.activity.set()
            self._changed.notify()
