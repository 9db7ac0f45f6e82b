#!/bin/sh
# Installs what is missing for `run` (to build and run nodgate) or for `test`, and says what.
set -eu

if [ "$(uname)" != Linux ]; then
    [ "$1" = run ] && echo "Outside Linux, jobs run in containers: see docs/containers.md." >&2 && exit 0
    echo "The tests need Linux." >&2
    exit 1
fi

manager=
for candidate in apt-get dnf pacman; do
    if [ -z "$manager" ] && command -v "$candidate" >/dev/null; then manager=$candidate; fi
done

missing=
# need PROGRAM APT-PACKAGE DNF-PACKAGE PACMAN-PACKAGE
need() {
    command -v "$1" >/dev/null && return
    case $manager in
        dnf) missing="$missing $3" ;;
        pacman) missing="$missing $4" ;;
        *) missing="$missing $2" ;;
    esac
}

need cc build-essential gcc gcc
need git git git git
need bwrap bubblewrap bubblewrap bubblewrap
if [ "$1" = test ]; then
    need curl curl curl curl
    need shellcheck shellcheck ShellCheck shellcheck
    need npm npm npm npm
    need git-lfs git-lfs git-lfs git-lfs
    need podman podman podman podman
    need go golang-go golang go
    need javac default-jdk-headless java-devel jdk-openjdk
    [ -e /usr/share/java/junit4.jar ] || need junit4 junit4 junit junit
    /usr/bin/python3 -c 'import pytest' 2>/dev/null || need python3-pytest python3-pytest python3-pytest python-pytest
    [ -e /usr/sbin/slapd ] || need slapd slapd openldap-servers openldap
    need runc runc runc runc
    need catatonit catatonit catatonit catatonit
    need busybox busybox-static busybox busybox
    ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || need initdb postgresql postgresql-server postgresql
    python3 -c 'import ensurepip' 2>/dev/null || need python3-venv python3-venv python3 python
    need chromedriver chromium-driver "chromium chromedriver" chromium
fi

if [ -n "$missing" ]; then
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    echo "Installing:$missing"
    # shellcheck disable=SC2086 # $missing is a list of words
    case $manager in
        apt-get) $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing ;;
        dnf) $sudo dnf install -y $missing ;;
        pacman) $sudo pacman -S --needed --noconfirm $missing ;;
        *) echo "Found no apt-get, dnf or pacman. Install those yourself, then try again." >&2 && exit 1 ;;
    esac
fi

if [ "$1" = test ]; then
    if ! { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1; then
        echo "Installing: rustfmt clippy"
        rustup component add rustfmt clippy
    fi
    if [ ! -d tests/tools/node_modules/oidc-provider ]; then
        echo "Installing: the linter and type checker for the web chat's script, the providers' SDKs and an OpenID provider, in tests/tools/node_modules"
        (cd tests/tools && npm ci --no-audit --no-fund --silent)
    fi
    described=tests/tools/node_modules/api.github.com.json
    if [ ! -f $described ]; then
        echo "Installing: GitHub's description of its API, as $described"
        (cd tests/tools/node_modules && archive=$(npm pack --silent @octokit/openapi@24.0.0) &&
            tar -xzf "$archive" --strip-components=2 package/generated/api.github.com.json && rm "$archive")
    fi
fi
