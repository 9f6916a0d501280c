#!/bin/sh
# Installs brainbox @VERSION@ in ~/.local/bin, or in BRAINBOX_INSTALL_DIR. It changes no other file.
set -eu

url='@URL@'
checksums='@UNIX_CHECKSUMS@'

fail() {
    echo "brainbox was not installed: $1" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

platform() {
    case $(uname -s) in
    Linux) printf linux ;;
    Darwin) printf darwin ;;
    esac
    case $(uname -m) in
    x86_64 | amd64) echo -x64 ;;
    aarch64 | arm64) echo -arm64 ;;
    esac
}

# Usage: download URL FILE
download() {
    if has curl; then
        curl --fail --silent --show-error --location --output "$2" "$1"
    elif has wget; then
        wget -q -O "$2" "$1"
    else
        fail "it needs curl or wget"
    fi
}

checksum_of() {
    if has sha256sum; then
        sha256sum <"$1"
    elif has shasum; then
        shasum -a 256 <"$1"
    else
        fail "it needs sha256sum or shasum to check the download"
    fi
}

main() {
    platform=$(platform)
    wanted=$(echo "$checksums" | sed -n "s/^$platform //p")
    [ -n "$wanted" ] || fail "there is no binary for $(uname -s) on $(uname -m)"
    folder=${BRAINBOX_INSTALL_DIR:-${HOME:?}/.local/bin}
    [ ! -d "$folder/brainbox" ] || fail "$folder/brainbox is a folder"

    scratch=$(mktemp -d)
    draft=$folder/.brainbox-$$
    trap 'rm -rf "$scratch" "$draft"' EXIT
    trap 'exit 1' HUP INT TERM
    archive=brainbox-$platform.tar.gz
    download "$url/$archive" "$scratch/$archive" || fail "cannot download $url/$archive"
    found=$(checksum_of "$scratch/$archive")
    [ "${found%% *}" = "$wanted" ] || fail "the checksum of $archive is ${found%% *}, and should be $wanted"
    tar -xzf "$scratch/$archive" -C "$scratch"

    # A rename leaves a daemon that is running its old binary.
    { mkdir -p "$folder" && cp "$scratch/brainbox/brainbox" "$draft"; } || fail "cannot write to $folder"
    "$draft" --version >/dev/null || fail "the binary for $platform does not run here"
    mv -f "$draft" "$folder/brainbox"

    echo "brainbox @VERSION@ is installed as $folder/brainbox"
    case :$PATH: in
    *:"$folder":*) ;;
    *) echo "To run it by name, add $folder to your PATH." ;;
    esac
}

# Nothing runs until the whole script has come.
main
