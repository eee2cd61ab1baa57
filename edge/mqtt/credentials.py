"""The password and certificates, read afresh for each connection so that they can be rotated."""

import os
import ssl
from pathlib import Path

from edge.config.mqtt import PASSWORD_VARIABLE, Mqtt
from edge.core.errors import NotDeliveredError


def password(settings: Mqtt) -> str | None:
    if settings.password_file:
        try:
            return Path(settings.password_file).read_text(encoding="utf-8-sig").strip("\r\n")
        except OSError as error:
            cause = error.strerror
        except UnicodeError:
            cause = "it is not UTF-8 text"  # the error's own words would quote the password
        raise NotDeliveredError(f"mqtt.password_file {settings.password_file}: {cause}")
    if settings.password_env and settings.password_env not in os.environ:
        # Not named, in case the password itself was typed there.
        raise NotDeliveredError("the variable that mqtt.password_env names is not set")
    return os.environ.get(settings.password_env or PASSWORD_VARIABLE)


def tls_context(settings: Mqtt) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise NotDeliveredError(
            f"mqtt.ca_file {settings.ca_file} is not a readable PEM certificate: {error.strerror}"
        ) from error
    # Python 3.13 turned this on, and it rejects most home-made authorities that 3.11 accepts.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if settings.cert_file:
        try:
            # Without a password OpenSSL would prompt for one, and the daemon would hang.
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
        except OSError as error:
            raise NotDeliveredError(
                f"mqtt.cert_file {settings.cert_file} and key_file must be a readable PEM "
                f"certificate and its key, with no passphrase: {error.strerror}"
            ) from error
    return context
