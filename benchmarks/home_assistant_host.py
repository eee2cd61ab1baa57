"""Runs the real Home Assistant for benchmarks.home_assistant, in an environment of its own.

For each line on standard input it prints, as one line of JSON, what Home Assistant shows.
"""

import asyncio
import json
import logging
import sys
from pathlib import Path

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.const import __version__
from homeassistant.helpers import device_registry
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import parse_yaml


async def start(folder, broker_port, http_port):
    Path(folder, "configuration.yaml").touch()
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    config = {"http": {"server_host": "127.0.0.1", "server_port": http_port}}
    for name in ("homeassistant", "http", "mqtt"):
        assert await async_setup_component(hass, name, config), name
    flow = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
    answers = {"broker": "127.0.0.1", "port": broker_port}
    if "other_settings" in flow["data_schema"].schema:  # newer versions' form
        answers["other_settings"] = {"set_client_cert": False, "set_ca_cert": "off"}
    flow = await hass.config_entries.flow.async_configure(flow["flow_id"], answers)
    assert flow["type"] == "create_entry", flow
    return hass


async def main(folder, broker_port, http_port, automation):
    complaints, notifications = [], []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: complaints.append(f"{record.name}: {record.getMessage()}")
    for name in ("components.mqtt", "components.automation", "components.sensor", "helpers"):
        logging.getLogger(f"homeassistant.{name}").addHandler(handler)

    hass = await start(folder, int(broker_port), int(http_port))
    hass.services.async_register("notify", "notify", lambda call: notifications.append(call.data))
    assert await async_setup_component(hass, "automation", {"automation": parse_yaml(automation)})
    await hass.async_start()
    devices, [entry] = device_registry.async_get(hass), hass.config_entries.async_entries("mqtt")

    while line := await hass.async_add_executor_job(sys.stdin.readline):
        if button := line.strip():
            await hass.services.async_call("button", "press", {"entity_id": button}, blocking=True)
        shown = {
            "version": __version__,
            "states": {state.entity_id: state.state for state in hass.states.async_all()},
            "devices": len(device_registry.async_entries_for_config_entry(devices, entry.entry_id)),
            "notifications": [note["message"] for note in notifications],
            "complaints": complaints,
        }
        print(json.dumps(shown), flush=True)
    await hass.async_stop()


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    asyncio.run(main(*sys.argv[1:]))
