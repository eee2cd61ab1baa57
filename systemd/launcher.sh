#!/bin/sh
# Installed as edge-rig and edge-capture. Under sudo it runs the command as the service's user,
# so that nothing in the rig's state ever belongs to root.
set -eu
program=/opt/edge-capture/current/bin/$(basename "$0")
[ "$(id -u)" = 0 ] || exec "$program" "$@"

export HOME=/var/lib/edge-capture
as_service() { exec setpriv --reuid edge-capture --regid edge-capture --init-groups "$@"; }

# doctor must meet the same permissions as the service.
[ "${1-}" != doctor ] || as_service "$program" "$@"

# The rest keep root's access to files, to read a bundle or write a report in your home folder.
as_service --inh-caps +dac_override --ambient-caps +dac_override \
    --securebits +no_setuid_fixup "$program" "$@"
