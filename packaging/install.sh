#!/bin/sh
# Installs or upgrades baton from a release, on Linux or macOS.
#
#   install.sh [--from URL_OR_FOLDER] [--to FOLDER]
#
# --from is where the release's files are. --to is ~/.local/bin unless you give it.
set -eu

fail() {
    echo "error: $1" >&2
    exit 1
}

fetch() {
    case $from in
    *://*) curl --fail --silent --show-error --location --proto-redir =https --output "$work/$1" "$from/$1" ;;
    *) cp "$from/$1" "$work/$1" ;;
    esac || fail "cannot get $1 from $from"
}

# Nothing runs until the last line, so a download that was cut short does nothing.
main() {
    from='@RELEASE_URL@' to=$HOME/.local/bin
    usage='usage: install.sh [--from URL_OR_FOLDER] [--to FOLDER]'
    while [ $# -gt 0 ]; do
        case $1:$# in
        --from:1 | --to:1) fail "$1 needs a value" ;;
        --from:*) from=$2 ;;
        --to:*) to=${2%/} ;;
        -h:* | --help:*) echo "$usage" && return ;;
        *) fail "$usage" ;;
        esac
        shift 2
    done
    case $from in '' | @*) fail "say where the release's files are, with --from URL_OR_FOLDER" ;; esac

    case $(uname -s):$(uname -m) in
    Linux:x86_64) target=x86_64-unknown-linux-gnu ;;
    Linux:aarch64) target=aarch64-unknown-linux-gnu ;;
    Darwin:x86_64) target=x86_64-apple-darwin ;;
    Darwin:arm64) target=aarch64-apple-darwin ;;
    *) fail "this script has no baton for $(uname -sm); use install.ps1 on Windows, and cargo install elsewhere" ;;
    esac

    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    fetch SHA256SUMS
    line=$(grep -E "^[0-9a-f]{64} [ *]baton-[^/]*-$target\.tar\.gz\$" "$work/SHA256SUMS" | tail -n 1)
    [ -n "$line" ] || fail "that release has no archive for $target"
    archive=baton-${line#*baton-}
    fetch "$archive"
    sum=$(sha256sum "$work/$archive" 2>/dev/null || shasum -a 256 "$work/$archive")
    [ "${sum%% *}" = "${line%% *}" ] || fail "$archive does not match its checksum, so nothing was installed"

    tar -xzf "$work/$archive" -C "$work" "${archive%.tar.gz}/baton"
    mkdir -p "$to"
    # A rename replaces a baton that is running, and leaves the old one if this fails.
    new=$to/.baton.new
    cp "$work/${archive%.tar.gz}/baton" "$new"
    if ! version=$("$new" --version); then
        rm "$new"
        fail "that baton does not run here; on Linux it needs glibc 2.35 or later"
    fi
    mv -f "$new" "$to/baton"
    echo "Installed $version as $to/baton"
    case :$PATH: in *:"$to":*) ;; *) echo "That folder is not on your PATH. Add it in your shell's start-up file." ;; esac
    echo "Try it with: baton demo"
}

main "$@"
