#!/bin/sh
# Runs the installer on a fresh Debian of this machine's architecture, and checks what it leaves.
# Usage, as root: tests/systemd/install_in_chroot.sh bookworm|trixie FOLDER
set -eu
checkout=$(cd "$(dirname "$0")/../.." && pwd)
suite=$1 root=$2

[ -x "$root/usr/bin/apt-get" ] ||
    debootstrap --variant=minbase --include=ca-certificates,systemd,udev "$suite" "$root"
cp /etc/hosts /etc/resolv.conf "$root/etc/"
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/host-authorities.crt"
rm -rf "$root/checkout"
mkdir "$root/checkout"
(cd "$checkout" && cp -r pyproject.toml README.md edge training systemd docs "$root/checkout")

# shellcheck disable=SC2016 # the shell inside expands these
unshare --mount --pid --fork --mount-proc="$root/proc" chroot "$root" \
    env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin PIP_CERT=/etc/host-authorities.crt \
    sh -euc '
    check() { claim=$1; shift; "$@" || { echo "FAILED  $claim"; exit 1; }; echo "ok  $claim"; }
    numpy() { "$1" -c "import numpy; print(numpy.__file__, numpy.__version__)"; }
    fails() { ! "$@" >/dev/null 2>&1; }
    current=/opt/edge-capture/current

    check "it installs" /checkout/systemd/install.sh
    check "numpy is that of apt: $(numpy python3)" [ "$(numpy python3)" = "$(numpy $current/bin/python)" ]
    check "the unit is enabled" systemctl --quiet is-enabled edge-capture
    check "the unit is valid" systemd-analyze verify --man=no edge-capture.service

    rm -rf /home/grower && mkdir -m 700 /home/grower && cd /home/grower
    printf "rig: trial\ncamera: {type: simulated}\nthermal: {type: simulated}\nplants: [{id: A01}]\nschedule: {trust_clock: true}\n" \
        >/etc/edge-capture/rig.yaml
    check "a round runs under sudo" edge-capture --once
    check "a backup reaches a private home folder" edge-rig backup copy
    check "there is state" [ -s /var/lib/edge-capture/state.sqlite ]
    check "all of it belongs to the service" [ -z "$(find /var/lib/edge-capture ! -user edge-capture)" ]

    kept() { cat /etc/edge-capture/rig.yaml /var/lib/edge-capture/state.sqlite | cksum; }
    before=$(kept)
    check "it installs again" /checkout/systemd/install.sh
    check "config and state are unchanged" [ "$before" = "$(kept)" ]
    echo "raise ImportError" >/checkout/edge/pipeline/pipeline.py
    check "a broken version is refused" fails /checkout/systemd/install.sh
    check "the installed one still works" edge-rig status
    check "one release is kept" [ "$(echo /opt/edge-capture/release.*)" = "$(readlink $current)" ]
'
