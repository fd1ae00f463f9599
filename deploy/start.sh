#!/bin/sh
# Starts one part of a cluster with mutual TLS, and with its HTTP on loopback. Every recipe uses it.
set -eu

usage="usage:
  $0 CERTIFICATES scheduler HOST [options of dask scheduler]
  $0 CERTIFICATES worker tls://HOST:PORT [options of dask worker]
  $0 CERTIFICATES client COMMAND...
  $0 CERTIFICATES slurm [options] run|batch ..."

fail() {
    printf 'error: %s\n' "$1" >&2
    exit 2
}

# configure ROLE: check the role's files, and name them in Dask's configuration.
configure() {
    files=$certificates/$1
    for file in ca cert key; do
        [ -r "$files/$file.pem" ] ||
            fail "Cannot read $files/$file.pem. Copy the folder '$1' that certificates.sh made."
    done
    verdict=$(openssl verify -CAfile "$files/ca.pem" "$files/cert.pem" 2>&1) ||
        fail "$files/cert.pem is not valid ($(echo "$verdict" | sed -n 's/.*lookup: *//p' |
            head -n 1)). Check this machine's clock, or make new certificates."
    tls=DASK_DISTRIBUTED__COMM__TLS__
    role=$(echo "$1" | tr '[:lower:]' '[:upper:]')
    export "${tls}CA_FILE=$files/ca.pem" \
        "${tls}${role}__CERT=$files/cert.pem" "${tls}${role}__KEY=$files/key.pem"
}

# facing ADDRESS: print this machine's address on the route to a scheduler. Nothing is sent.
facing() {
    python3 -c '
import socket, sys, urllib.parse
probe = socket.socket(type=socket.SOCK_DGRAM)
probe.connect((urllib.parse.urlsplit(sys.argv[1]).hostname, 8786))
print(probe.getsockname()[0])' "$1" 2>/dev/null
}

[ $# -ge 3 ] || fail "$usage"
case $1 in
/*) certificates=$1 ;;
*) certificates=$PWD/$1 ;;
esac
part=$2
shift 2
here=$(dirname "$(readlink -f "$0")")

# Certificates alone would leave plain TCP allowed.
export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True
export DASK_DISTRIBUTED__COMM__DEFAULT_SCHEME=tls
# The dashboard's address as seen through a tunnel.
export DASK_DISTRIBUTED__DASHBOARD__LINK='{scheme}://127.0.0.1:{port}/status'

case $part:$1 in
scheduler:[!-]*)
    configure scheduler
    exec python3 -P "$here/tls_dask.py" scheduler \
        --protocol tls --dashboard-address 127.0.0.1:8787 --host "$@"
    ;;
worker:tls://*)
    configure worker
    case " $* " in
    *" --host"* | *" --interface"* | *" --listen-address"*) ;;
    *) # or it would listen on every interface
        host=$(facing "$1") || fail "This machine knows no way to $1. Check the host's name."
        set -- "$@" --host "$host"
        ;;
    esac
    umask 077 # a worker short of memory spills expression values to its disk
    exec python3 -P "$here/tls_dask.py" worker \
        --nworkers -1 --nthreads 1 --no-dashboard --dashboard-address 127.0.0.1:0 "$@"
    ;;
client:*)
    configure client
    exec "$@"
    ;;
slurm:*)
    for each in scheduler worker client; do configure $each; done
    exec python3 "$here/slurm.py" "$certificates" "$@"
    ;;
*) fail "$usage" ;;
esac
