#!/bin/sh
# Installs or upgrades the rig from this checkout: sudo systemd/install.sh
# The config and the state are never changed. If a step fails, the installed version stays in use.
set -eu
umask 022

checkout=$(cd "$(dirname "$0")/.." && pwd)
prefix=/opt/edge-capture
python=/usr/bin/python3 # apt's picamera2 is built for this one
account=edge-capture

fail() {
    echo "Error: $*" >&2
    exit 1
}

check_system() {
    [ "$(id -u)" = 0 ] || fail "run this with sudo"
    command -v dpkg >/dev/null || fail "this installer is for Raspberry Pi OS and Debian"
    case $(dpkg --print-architecture) in
    arm64 | amd64) ;;
    *) fail "the rig needs the 64-bit Raspberry Pi OS: write that to the card" ;;
    esac
    [ "$(cut -d. -f1 /etc/debian_version | tr -cd 0-9)" != 11 ] ||
        fail "the rig needs Raspberry Pi OS Bookworm or later"
}

install_packages() {
    apt-get update -qq
    set -- python3-venv python3-numpy libusb-1.0-0 tzdata
    if apt-cache show python3-picamera2 >/dev/null 2>&1; then
        set -- "$@" python3-picamera2
    else
        echo "apt has no picamera2 here, so only USB cameras will work."
    fi
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

build_release() {
    $python -m venv --system-site-packages "$release"
    # apt's picamera2 breaks under any numpy but apt's own.
    $python -c 'import numpy; print("numpy==" + numpy.__version__)' >"$release/constraints.txt"
    "$release/bin/pip" install --quiet --no-cache-dir --prefer-binary \
        --constraint "$release/constraints.txt" "$checkout"
    cp -r "$checkout/docs" "$release/"
    chmod -R a+rX "$release/docs"
}

check_release() {
    "$release/bin/python" -I -c 'import cv2, edge.pipeline.pipeline, edge.mqtt.publisher' ||
        fail "the new version does not start"
    if $python -I -c 'import picamera2' 2>/dev/null; then
        "$release/bin/python" -I -c 'import cv2, picamera2' ||
            fail "the new version would break picamera2"
    fi
}

make_account() {
    id $account >/dev/null 2>&1 || useradd --system --user-group --no-create-home \
        --home-dir /var/lib/edge-capture --shell /usr/sbin/nologin $account
    usermod --append --groups video,dialout,plugdev $account
    install -d -o $account -g $account -m 755 /etc/edge-capture
    install -d -o $account -g $account -m 750 /var/lib/edge-capture
}

switch_over() {
    install -D -m 755 "$checkout/systemd/launcher.sh" /usr/local/bin/edge-rig
    install -D -m 755 "$checkout/systemd/launcher.sh" /usr/local/bin/edge-capture
    install -D -m 644 -t /etc/systemd/system "$checkout/systemd/edge-capture.service"
    install -D -m 644 -t /etc/udev/rules.d "$checkout/systemd/70-edge-capture.rules"
    sync # a power cut must not find the link pointing at half a release
    trap - EXIT
    ln -sfn "$release" $prefix/next
    mv -T $prefix/next $prefix/current
    systemctl --quiet enable edge-capture
    if [ -d /run/systemd/system ]; then # not while preparing an image
        systemctl daemon-reload
        { udevadm control --reload && udevadm trigger -s usb -s dma_heap; } ||
            echo "udev did not take the new rules: reboot before using the cameras."
        systemctl try-restart edge-capture
    fi
    for old in "$prefix"/release.*; do
        [ "$old" = "$release" ] || rm -rf "$old"
    done
}

check_system
mkdir -p $prefix
exec 9>$prefix/lock
flock --nonblock 9 || fail "the installer is already running"
install_packages
release=$(mktemp -d $prefix/release.XXXXXX)
trap 'rm -rf "$release"' EXIT
chmod 755 "$release"
build_release
check_release
make_account
switch_over

if [ -e /etc/edge-capture/rig.yaml ]; then
    echo "Installed. Check the rig with: sudo edge-rig status"
else
    echo "Installed. Next: sudo edge-rig init"
fi
