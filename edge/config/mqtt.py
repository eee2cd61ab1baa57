"""The `mqtt` block of the config."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from edge.config.scene import Section

PASSWORD_VARIABLE = "EDGE_MQTT_PASSWORD"


class Mqtt(Section, frozen=True, kw_only=True):
    host: str
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None  # 1883, or 8883 with TLS
    username: str | None = None
    password_file: str | None = None
    password_env: str | None = None  # the variable's name, if not PASSWORD_VARIABLE
    tls: bool | None = None  # by default on with a certificate file or port 8883
    ca_file: str | None = None  # by default the system's authorities
    cert_file: str | None = None
    key_file: str | None = None
    protocol: Literal["auto", "5", "3.1.1"] = "auto"
    read_back: bool = True  # MQTT 3.1.1 only: the one way to notice a refusal
    commands: bool = False
    home_assistant: bool = True
    discovery_prefix: str = "homeassistant"

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|\w*:\w*:[\w:.%]*", self.host):
            raise ValueError(
                "host must be a bare name or address such as broker.local; "
                "give port, username and tls as keys of their own"
            )
        if self.password_file and self.password_env:
            raise ValueError("give password_file or password_env, not both")
        if (self.password_file or self.password_env) and not self.username:
            raise ValueError("a password needs a username")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        if self.tls is False and (self.ca_file or self.cert_file):
            raise ValueError("certificate files need TLS: remove them, or remove tls: false")
        if not re.fullmatch(r"[\w.-]+(/[\w.-]+)*", self.discovery_prefix):
            raise ValueError("discovery_prefix must be a plain topic such as homeassistant")

    @property
    def uses_tls(self) -> bool:
        if self.tls is None:
            return bool(self.ca_file or self.cert_file or self.port == 8883)
        return self.tls

    @property
    def broker_port(self) -> int:
        return self.port or (8883 if self.uses_tls else 1883)

    @property
    def address(self) -> str:
        return f"{self.host}:{self.broker_port}"
