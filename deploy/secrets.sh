#!/bin/sh
# Makes up the passwords and keys that a deployment lacks. It never changes one that is there.
set -eu
umask 077
cd "$(dirname "$0")/.."

random() {
    od -An -N24 -tx1 /dev/urandom | tr -d ' \n'
}

has() { # FILE NAME
    grep -Eqs "^[^#=]*$2 *= *[^[:space:]]" "$1"
}

add() { # FILE NAME [VALUE]
    has "$1" "$2" && return
    mkdir -p "$(dirname "$1")"
    # The last line of a file that was edited by hand may have no end.
    [ ! -s "$1" ] || [ -z "$(tail -c 1 "$1")" ] || echo >>"$1"
    echo "$2=${3:-$(random)}" >>"$1"
    chmod 600 "$1"
    echo "Added $2 to $1"
}

add_keys() { # FILE
    add "$1" KIBITZ_API_KEYS
    add "$1" KIBITZ_ADMIN_KEYS
}

case "${1:-}" in
compose)
    add_keys .env
    add .env NATS_PASSWORD
    add .env POSTGRES_PASSWORD
    ;;
development)
    servers=k8s/overlays/development/secrets/servers.env
    add_keys k8s/overlays/development/secrets/keys.env
    add $servers NATS_PASSWORD
    add $servers POSTGRES_PASSWORD
    add $servers KIBITZ_NATS_URL "nats://kibitz:$(sed -n 's/^NATS_PASSWORD=//p' $servers)@nats.kibitz.svc:4222"
    add $servers KIBITZ_DATABASE_URL \
        "postgresql://kibitz:$(sed -n 's/^POSTGRES_PASSWORD=//p' $servers)@postgres.kibitz.svc:5432/kibitz"
    ;;
production)
    servers=k8s/overlays/production/secrets/servers.env
    add_keys k8s/overlays/production/secrets/keys.env
    for name in KIBITZ_NATS_URL KIBITZ_DATABASE_URL; do
        has $servers $name || echo "Write a line $name=... into $servers"
    done
    ;;
*)
    echo "Usage: $0 compose|development|production" >&2
    exit 2
    ;;
esac
