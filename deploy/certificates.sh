#!/bin/sh
# Makes the certificates of one cluster: FOLDER/{scheduler,worker,client}/{ca,cert,key}.pem.
#
# Dask checks no host name, so every certificate that the authority signs can run code on the
# cluster. The authority is therefore new, and its key is deleted once it has signed these three.
set -eu

fail() {
    printf 'error: %s\n' "$1" >&2
    exit 2
}

case $#:${1-} in
[12]:[!-]*) folder=${1%/} days=${2-365} ;;
*) fail "usage: $0 FOLDER [DAYS]" ;;
esac
case $days in
[1-9] | [1-9][0-9] | [1-9][0-9][0-9] | [1-9][0-9][0-9][0-9]) ;;
*) fail "DAYS is '$days', but must be a whole number from 1 to 9999." ;;
esac
[ ! -e "$folder" ] || fail "$folder exists, and a cluster may depend on it. Name a new folder."

umask 077
mkdir -p "$(dirname "$folder")"
draft=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$draft"' EXIT
trap 'exit 1' HUP INT TERM

cat >"$draft/openssl.cnf" <<'END'
[req]
distinguished_name = name
[name]
[authority]
basicConstraints = critical, CA:true, pathlen:0
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[node]
basicConstraints = critical, CA:false
keyUsage = critical, digitalSignature
extendedKeyUsage = serverAuth, clientAuth
authorityKeyIdentifier = keyid
[client]
basicConstraints = critical, CA:false
keyUsage = critical, digitalSignature
extendedKeyUsage = clientAuth
authorityKeyIdentifier = keyid
END

# OpenSSL chatters on stderr even when all goes well.
quietly() {
    said=$(openssl "$@" 2>&1) || fail "openssl $1 failed: $said"
}

# request NAME KEY [OPTION...]
request() {
    name=$1 key=$2
    shift 2
    quietly ecparam -genkey -name prime256v1 -noout -out "$key"
    quietly req -new -sha256 -config openssl.cnf -subj "/CN=tumordask $name" -key "$key" "$@"
}

# issue ROLE EXTENSIONS
issue() {
    mkdir "$1"
    request "$1" "$1/key.pem" -out request.pem
    quietly x509 -req -sha256 -in request.pem -CA ca.pem -CAkey ca-key.pem -days "$days" \
        -set_serial "0x$(openssl rand -hex 16)" -extfile openssl.cnf -extensions "$2" \
        -out "$1/cert.pem"
    cp ca.pem "$1/ca.pem"
}

(
    CDPATH='' cd "$draft"
    request "authority $(openssl rand -hex 4)" ca-key.pem \
        -x509 -extensions authority -days "$days" -out ca.pem
    issue scheduler node
    issue worker node
    issue client client
    rm ca.pem ca-key.pem request.pem openssl.cnf
    echo '*' >.gitignore
)
mv "$draft" "$folder"
printf 'Made %s, valid for %s days. Give each machine only the folder of its role.\n' \
    "$folder" "$days"
