"""A real Mosquitto on a free loopback port, and a subscriber to it."""

import contextlib
import getpass
import json
import os
import queue
import secrets
import shutil
import socket
import subprocess
import time
from typing import NamedTuple

import pytest
from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion

from edge.config.mqtt import Mqtt
from tests.needs import need

HOST = "127.0.0.1"
MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


def until(condition, seconds=20):
    """Wait for a condition to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class Received(NamedTuple):
    topic: str
    payload: bytes
    retain: bool


class Subscriber:
    def __init__(self, port, topic="#"):
        self.messages = []
        self._marks = queue.SimpleQueue()
        self._mark_topic = f"mark/{secrets.token_hex(4)}"
        self._client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
        self._client.on_message = self._on_message
        self._client.connect(HOST, port)
        self._client.subscribe([(name, 1) for name in {topic, self._mark_topic}])
        self._client.loop_start()
        self.settle()

    def _on_message(self, _client, _data, message):
        if message.topic == self._mark_topic:
            self._marks.put(message.payload)
        elif not message.topic.startswith("mark/"):
            self.messages.append(Received(message.topic, message.payload, message.retain))

    def settle(self):
        """Return every message, once all that the broker has accepted so far has arrived."""
        mark = secrets.token_bytes(8)
        self._client.publish(self._mark_topic, mark, qos=1)
        while self._marks.get(timeout=60) != mark:
            pass
        return list(self.messages)

    def payloads(self, ending):
        return [message.payload for message in self.settle() if message.topic.endswith(ending)]

    def json(self, ending):
        return [json.loads(payload) for payload in self.payloads(ending) if payload]

    def publish(self, topic, payload, retain=False):
        self._client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(20)

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()


class Broker:
    """`port` obeys the options given to start(); subscribers use an open port of their own."""

    host = HOST

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self._process, self._subscribers = None, []

    def settings(self, **changes):
        return Mqtt(**{"host": HOST, "port": self.port, **changes})

    def start(self, *options, acl=None, users=None):
        """Start, or start afresh with nothing retained. Options are lines of mosquitto.conf."""
        self.stop()
        self._open_port = until(lambda: (port := free_port()) != self.port and port)
        lines = [f"user {getpass.getuser()}", "per_listener_settings true", "set_tcp_nodelay true"]
        lines += ["max_queued_messages 0", f"listener {self.port} {HOST}", *options]
        lines += [f"allow_anonymous {'false' if users else 'true'}"]
        if acl is not None:
            (self.folder / "acl").write_text(acl)
            lines += [f"acl_file {self.folder / 'acl'}"]
        if users:
            passwords = self.folder / "passwords"
            passwords.write_text("")
            for user, password in users.items():
                subprocess.run(["mosquitto_passwd", "-b", passwords, user, password], check=True)
            lines += [f"password_file {passwords}"]
        lines += [f"listener {self._open_port} {HOST}", "allow_anonymous true"]
        config, log = self.folder / "mosquitto.conf", self.folder / "mosquitto.log"
        config.write_text("\n".join(lines) + "\n")
        with log.open("w") as output:
            self._process = subprocess.Popen([MOSQUITTO, "-c", config], stderr=output)
        until(lambda: " running" in log.read_text() or self._process.poll() is not None)
        assert self._process.poll() is None, log.read_text()
        return self

    def signal(self, number):
        self._process.send_signal(number)

    def stop(self):
        while self._subscribers:
            self._subscribers.pop().close()
        if self._process:
            self._process.kill()
            self._process.wait()

    def subscribe(self, topic="#"):
        self._subscribers.append(Subscriber(self._open_port, topic))
        return self._subscribers[-1]

    def retained(self, topic="#"):
        """What a newcomer is given, as {topic: payload}."""
        with contextlib.closing(Subscriber(self._open_port, topic)) as newcomer:
            return {m.topic: m.payload for m in newcomer.messages if m.retain}


@pytest.fixture
def stopped_broker(tmp_path_factory):
    need(MOSQUITTO, "mosquitto")
    broker = Broker(tmp_path_factory.mktemp("broker"))
    yield broker
    broker.stop()


@pytest.fixture
def broker(stopped_broker):
    return stopped_broker.start()


@pytest.fixture
def subscriber(broker):
    return broker.subscribe()
