"""One connection to the broker, driven by the calling thread.

paho's own thread, queue and reconnection stay unused: they resend behind the outbox's back.
"""

import collections
import contextlib
import queue
import select
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

from paho.mqtt import MQTTException
from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from edge.config.mqtt import Mqtt
from edge.core.errors import NotDeliveredError
from edge.core.message import Message
from edge.mqtt import credentials

KEEPALIVE_S = 60
WINDOW = 20
PUBLISH_OVERHEAD = 10  # bytes of a packet beyond its topic and payload, at most


class HungUpError(NotDeliveredError):
    """The connection ended."""


class Link:
    """Every wait raises NotDeliveredError once the broker has been silent for `patience` s."""

    def __init__(self, settings: Mqtt, client_id: str, version_5: bool, patience: float) -> None:
        self.settings, self.version_5, self.patience = settings, version_5, patience
        self.name = f"the broker at {settings.address}"
        self.inbox: collections.deque[Message] = collections.deque(maxlen=500)
        self.window = WINDOW
        self._max_packet = 2**28
        self._connack: ReasonCode | None = None
        self._goodbye = ""
        self._replies: dict[int, ReasonCode] = {}
        self._client = Client(
            CallbackAPIVersion.VERSION2,
            client_id=client_id,
            protocol=MQTTv5 if version_5 else MQTTv311,
            reconnect_on_failure=False,
        )
        self._client.connect_timeout = patience
        self._client.on_connect = self._on_connect
        self._client.on_disconnect = self._on_disconnect
        self._client.on_message = lambda _c, _u, m: self.inbox.append(
            Message(m.topic, bytes(m.payload), bool(m.retain))
        )
        self._client.on_publish = lambda _c, _u, mid, code, _p: self._replies.update({mid: code})
        self._client.on_subscribe = lambda _c, _u, mid, codes, _p: self._replies.update(
            {mid: max(codes, key=lambda code: code.value)}
        )

    def connect(self, will: Message | None, deadline: float) -> ReasonCode:
        if self.settings.username:
            self._client.username_pw_set(
                self.settings.username, credentials.password(self.settings)
            )
        if self.settings.uses_tls:
            self._client.tls_set_context(credentials.tls_context(self.settings))
        if will:
            self._client.will_set(will.topic, will.payload, qos=1, retain=True)
        self._dial(deadline)
        if sock := self._client.socket():  # or each batch would wait for a delayed acknowledgement
            cast(socket.socket, sock).setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(HungUpError):
            if not self._wait(lambda: self._connack is not None, deadline - time.monotonic()):
                raise TimeoutError
        if self._connack is None:
            raise self._hung_up()
        return self._connack

    def close(self, politely: bool) -> None:
        """An impolite close makes the broker publish the will."""
        if politely:
            self._client.disconnect()
        if sock := self._client.socket():
            sock.close()

    def publish(self, messages: Sequence[Message]) -> Iterator[str | None]:
        """For each message, None if the broker acknowledged it, else its reason."""
        mids = [
            self._client.publish(m.topic, m.payload, qos=1, retain=m.retain).mid
            if len(m.topic.encode()) + len(m.payload) + PUBLISH_OVERHEAD <= self._max_packet
            else None
            for m in messages
        ]
        return ("Packet too large" if mid is None else self._reply(mid) for mid in mids)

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
            raise self._hung_up()
        return self._reply(mid)

    @contextlib.contextmanager
    def listening(self, topics: Sequence[str]) -> Iterator[None]:
        """Subscribe for a while. Mail on other topics stays in the inbox."""
        self.subscribe(topics)
        yield
        self._client.unsubscribe(list(topics))
        others = [message for message in self.inbox if message.topic not in topics]
        self.inbox.clear()
        self.inbox.extend(others)

    def hears(self, topic: str, seconds: float, payload: bytes | None = None) -> bool:
        return self._wait(
            lambda: any(m.topic == topic and payload in (None, m.payload) for m in self.inbox),
            seconds,
        )

    def _wait(self, done: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not done():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self.pump(left)
        return True

    def pump(self, seconds: float, bell: socket.socket | None = None) -> None:
        """Move one step of traffic, sleeping until there is some or the bell rings."""
        sock = self._client.socket()
        if sock is None:
            raise self._hung_up()
        if not (isinstance(sock, ssl.SSLSocket) and sock.pending()):
            writers = [sock] if self._client.want_write() else []
            select.select([sock, bell] if bell else [sock], writers, [], seconds)
        try:
            ended = (
                self._client.loop_read() or self._client.loop_write() or self._client.loop_misc()
            )
        except (ValueError, KeyError, MQTTException) as error:  # a reply that paho cannot read
            raise self._hung_up() from error
        if ended:
            raise self._hung_up()

    def _reply(self, mid: int) -> str | None:
        if not self._wait(lambda: mid in self._replies, self.patience):
            raise NotDeliveredError(f"{self.name} has stopped answering")
        code = self._replies.pop(mid)
        return str(code) if code.is_failure else None

    def _dial(self, deadline: float) -> None:
        # In a thread, because looking a name up has no timeout.
        outcome: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

        def dial() -> None:
            try:
                self._client.connect(self.settings.host, self.settings.broker_port, KEEPALIVE_S)
                outcome.put(None)
            except Exception as error:
                outcome.put(error)

        threading.Thread(target=dial, name="mqtt-dial", daemon=True).start()
        try:
            error = outcome.get(timeout=max(0, deadline - time.monotonic()))
        except queue.Empty:
            raise TimeoutError from None
        if error:
            raise error

    def _on_connect(self, _c: Client, _u: Any, _f: Any, code: ReasonCode, limits: Any) -> None:
        self._connack = code
        self.window = min(WINDOW, getattr(limits, "ReceiveMaximum", WINDOW))
        self._max_packet = getattr(limits, "MaximumPacketSize", self._max_packet)

    def _on_disconnect(self, _c: Client, _u: Any, flags: Any, code: ReasonCode, _p: Any) -> None:
        if flags.is_disconnect_packet_from_server and code.is_failure:
            self._goodbye = f" ({code})"

    def _hung_up(self) -> HungUpError:
        return HungUpError(f"{self.name} closed the connection{self._goodbye}")
