import contextlib
import shutil
import socket
import subprocess
import threading

import pytest

from edge.config.loading import load_config
from edge.core.errors import InputError, NotDeliveredError
from edge.mqtt.one_shot import check_broker
from tests.broker import HOST
from tests.mqtt.samples import RIG, state
from tests.needs import need

PASSWORD = "sé cret#1"


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """Gives the path of a certificate or key, by name."""
    need(shutil.which("openssl"), "openssl")
    folder = tmp_path_factory.mktemp("certificates")

    def make(name, options=""):
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
            f"-subj /CN={name} -keyout {name}.key -out {name}.crt {options}"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

    make("ca")
    make("stranger")
    for name in ("broker", "rig"):
        make(
            name,
            "-CA ca.crt -CAkey ca.key -addext subjectAltName="
            + {"broker": f"IP:{HOST}", "rig": "DNS:rig"}[name],
        )
    return lambda name: str(folder / name)


def serving(pem, name="broker"):
    return (
        f"cafile {pem('ca.crt')}",
        f"certfile {pem(name + '.crt')}",
        f"keyfile {pem(name + '.key')}",
    )


def failure(settings):
    with pytest.raises(NotDeliveredError) as caught:
        check_broker(RIG, settings)
    return str(caught.value)


@pytest.mark.parametrize("saved", ["{}", "{}\n", "\ufeff{}\r\n"])
def test_a_password_file_as_editors_save_it(stopped_broker, tmp_path, saved):
    broker = stopped_broker.start(users={"rig": PASSWORD})
    (file := tmp_path / "password").write_bytes(saved.format(PASSWORD).encode())
    assert "accepts" in check_broker(RIG, broker.settings(username="rig", password_file=str(file)))


@pytest.mark.parametrize("protocol", ["auto", "3.1.1"])
def test_a_password_from_the_environment_is_never_shown(stopped_broker, monkeypatch, protocol):
    broker = stopped_broker.start(users={"rig": PASSWORD})
    settings = broker.settings(username="rig", protocol=protocol)
    monkeypatch.setenv("EDGE_MQTT_PASSWORD", PASSWORD)
    assert "accepts" in check_broker(RIG, settings)
    monkeypatch.setenv("EDGE_MQTT_PASSWORD", "mistyped")
    message = failure(settings)
    assert "password" in message
    assert "mistyped" not in message


def test_missing_credentials_are_named(broker, tmp_path):
    missing = str(tmp_path / "missing")
    assert "password_file" in failure(broker.settings(username="rig", password_file=missing))
    assert "not set" in failure(broker.settings(username="rig", password_env="NO_SUCH_VARIABLE"))
    assert "ca_file" in failure(broker.settings(ca_file=missing))
    assert "cert_file" in failure(broker.settings(cert_file=missing))


def test_tls_verifies_the_authority_and_the_name(stopped_broker, pem):
    broker = stopped_broker.start(*serving(pem))
    assert "MQTT 5, TLS" in check_broker(RIG, broker.settings(ca_file=pem("ca.crt")))
    assert "not trusted" in failure(broker.settings(tls=True))
    assert "not trusted" in failure(broker.settings(ca_file=pem("stranger.crt")))
    assert "want TLS" in failure(broker.settings())
    broker.start(*serving(pem, "rig"))
    assert "mismatch" in failure(broker.settings(ca_file=pem("ca.crt")))
    broker.start()
    assert "no TLS" in failure(broker.settings(tls=True))


def test_client_certificates(rig, stopped_broker, pem):
    broker = stopped_broker.start(*serving(pem), "require_certificate true")

    def showing(name):
        files = {"cert_file": pem(f"{name}.crt"), "key_file": pem(f"{name}.key")}
        return broker.settings(ca_file=pem("ca.crt"), **files)

    assert "client certificate" in failure(broker.settings(ca_file=pem("ca.crt")))
    assert "client certificate" in failure(showing("stranger"))
    rig.put(*(state(f"P{n}", 1, reason="x" * 50_000) for n in range(50)))
    rig.deliver(showing("rig"))
    assert len(broker.retained("+/+/plant/#")) == 50


@contextlib.contextmanager
def old_broker(port, refusal):
    """Turns the first caller away as a 3.1.1 broker does, and passes the second to Mosquitto."""

    def relay(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def serve():
        with server.accept()[0] as caller:
            caller.recv(65536)
            caller.sendall(refusal)
        with server.accept()[0] as caller, socket.create_connection((HOST, port)) as real:
            threading.Thread(target=relay, args=(real, caller), daemon=True).start()
            relay(caller, real)

    with socket.create_server((HOST, 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield server.getsockname()[1]


@pytest.mark.parametrize("refusal", [b"\x20\x02\x00\x01", b""], ids=["says so", "hangs up"])
def test_an_older_broker_is_spoken_to_in_3_1_1(broker, refusal):
    with old_broker(broker.port, refusal) as port:
        assert "MQTT 3.1.1" in check_broker(RIG, broker.settings(port=port))


def read_block(folder, block):
    (folder / "rig.yaml").write_text(f"rig: r\nmqtt: {{{block}}}\n")
    return load_config(folder / "rig.yaml").mqtt


@pytest.mark.parametrize(
    ("block", "port", "tls"),
    [
        ("host: 192.168.1.5, protocol: 5", 1883, False),
        ("host: '::1', protocol: 3.1.1, tls: true", 8883, True),
        ("host: b.local, port: 8883", 8883, True),
        ("host: b.local, ca_file: ca.crt", 8883, True),
    ],
)
def test_port_and_tls_follow_each_other(tmp_path, block, port, tls):
    settings = read_block(tmp_path, block)
    assert (settings.broker_port, settings.uses_tls) == (port, tls)


@pytest.mark.parametrize(
    ("block", "clue"),
    [
        ("host: 'b.local:1883'", "bare name"),
        ("host: 'mqtt://rig:hunter2@b.local'", "bare name"),
        ("host: b, username: rig, password: hunter2", "password_"),
        ("host: b, password_file: p", "username"),
        ("host: b, tls: false, ca_file: c", "need TLS"),
        ("host: b, discovery_prefix: 'a/#'", "plain topic"),
    ],
)
def test_a_mistyped_block_is_explained_without_its_password(tmp_path, block, clue):
    with pytest.raises(InputError, match=clue) as caught:
        read_block(tmp_path, block)
    assert "hunter2" not in str(caught.value)
