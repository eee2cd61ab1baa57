"""The text of a new config."""

import json
import re
from collections.abc import Sequence

from edge.config.mqtt import Mqtt
from edge.config.scene import Plant

_HEAD = """\
# An edge-capture rig. docs/config.md and docs/devices.md list every key.
# After each change, check it with: edge-rig doctor

# The rig's name. Its MQTT topics start with greenhouse/<name>/.
rig: {rig}

# Each plant is looked at several times inside this window of local time.
schedule: {{start: "07:00", end: "10:00"}}
# timezone: Europe/Madrid        # default: the system's
"""

_BROKER = """\
# The MQTT broker. Without one, results are stored but sent nowhere.
{on}mqtt:
{on}  host: {host}
{port_on}  port: {port}
#  username: greenhouse
#  password_file: mqtt-password  # a file beside this one
#  tls: true
"""

_SIMULATED = """\
# Simulated devices. They draw the plants below, of which some are short of water.
camera:
  type: simulated
#  thirsty: [B02, C04]           # default: every fourth plant that is no reference
#  thirsty_from: 2026-09-20      # default: they always were
thermal: {type: simulated}
air: {type: simulated}
"""

_REAL = """\
# picamera2 or webcam.
camera: {{type: {camera}}}

# thermapp, lepton, p2pro, tc001, y16 or serial.
{on}thermal: {{type: {thermal}}}

# Optional: sht3x, sht4x or bme280.
# air: {{type: sht4x}}

# Only if a gantry carries the cameras. Each plant then needs its station, as in at: [-120, -40].
# gantry: {{type: grbl, port: /dev/serial/by-id/YOUR-CONTROLLER}}
"""

_PLANTS = """\
# Keep at least three plants of each kind well watered, and mark them `reference: true`.
# The others are compared with them. A region is [left, top, width, height], from 0 to 1.
"""

_NO_PLANTS = """\
# plants:
#   - {id: A01, region: [0.0, 0.0, 0.5, 1.0], reference: true}
#   - {id: A02, region: [0.5, 0.0, 0.5, 1.0]}

# For pots in even rows, a grid gives the regions, named A01, A02, ... from the top left.
# grid: {rows: 3, columns: 4}
"""


def config_text(
    rig: str, camera: str, thermal: str | None, mqtt: Mqtt | None, plants: Sequence[Plant]
) -> str:
    shown = mqtt or Mqtt(host="broker.local")
    broker = _BROKER.format(
        on="" if mqtt else "#",
        host=_text(shown.host),
        port_on="" if shown.port else "#",
        port=shown.broker_port,
    )
    devices = _REAL.format(camera=camera, thermal=thermal or "thermapp", on="" if thermal else "# ")
    listed = "plants:\n" + "".join(map(_plant_line, plants)) if plants else _NO_PLANTS
    blocks = _HEAD.format(rig=_text(rig)), broker, _SIMULATED if camera == "simulated" else devices
    return "\n".join([*blocks, _PLANTS + listed])


def _plant_line(plant: Plant) -> str:
    region = ", ".join(f"{share:.3f}" for share in plant.region or ())
    reference = ", reference: true" if plant.reference else ""
    return f"  - {{id: {plant.id}, region: [{region}]{reference}}}\n"


def _text(value: str) -> str:
    """Quoted, unless no reader of YAML could take it for anything but text."""
    plain = re.fullmatch(r"[A-Za-z][\w.-]{5,}", value)
    return value if plain else json.dumps(value, ensure_ascii=False)
