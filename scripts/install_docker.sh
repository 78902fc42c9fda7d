#!/bin/sh
# Unpacks Debian's Docker Engine into .servers/docker, where the tests start a private one. Run it as root.
# The packages are unpacked rather than installed, because installing starts a daemon and adds firewall rules.
set -eu

servers="$(cd "$(dirname "$0")/.." && pwd)/.servers"
libraries="libdevmapper1.02.1 libseccomp2 libsystemd0"

# shellcheck disable=SC2086
if [ -x "$servers/docker/usr/sbin/dockerd" ] && dpkg -s $libraries >/dev/null 2>&1; then
    exit 0
fi

apt-get update -qq
# shellcheck disable=SC2086
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-upgrade $libraries

downloads="$(mktemp -d)"
trap 'rm -rf "$downloads"' EXIT
chown _apt "$downloads"
cd "$downloads"
apt-get download -qq docker.io containerd runc
for package in ./*.deb; do
    dpkg-deb --extract "$package" unpacked
done
mkdir -p "$servers"
rm -rf "$servers/docker"
mv unpacked "$servers/docker"
