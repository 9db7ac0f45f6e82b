#!/bin/sh
# Installs the dependencies that a repository lists, without changing its lock files.
# $1 is its test command. Cargo and Go fetch theirs when they build.
set -eu

has() { command -v "$1" >/dev/null; }

# The named package manager: the host's, or else one from the registry.
manager() {
    has "$1" && return
    if grep -q '"packageManager"' package.json && has corepack; then
        mkdir -p "$HOME/.local/bin"
        corepack enable --install-directory "$HOME/.local/bin" "$1"
    else
        npm install --global --prefix "$HOME/.local" --silent "$1@$2"
    fi
}

if [ -f pnpm-lock.yaml ]; then
    manager pnpm 10
    pnpm install --frozen-lockfile --store-dir /cache/pnpm
elif [ -f yarn.lock ]; then
    manager yarn 1
    if [ -f .yarnrc.yml ]; then yarn install --immutable; else yarn install --frozen-lockfile; fi
elif [ -f package-lock.json ] || [ -f npm-shrinkwrap.json ]; then
    npm ci --prefer-offline
elif grep -qsiE 'dependencies"|"workspaces"' package.json; then
    npm install --no-package-lock --prefer-offline
fi

requirements=
for file in requirements.txt requirements[-_]dev.txt requirements[-_]test.txt requirements[-_]tests.txt \
    dev[-_]requirements.txt test[-_]requirements.txt requirements/dev.txt requirements/test.txt requirements/tests.txt; do
    if [ -f "$file" ]; then requirements="$requirements -r $file"; fi
done
is_package() { [ -f setup.py ] || grep -qsE '^\[(project|tool\.poetry)\]' pyproject.toml; }
lacks_pytest() { case $1 in *pytest*) ! python3 -c 'import pytest' 2>/dev/null ;; *) false ;; esac }

# uv does not read pip's mirror.
uv_will_do() { has uv && { [ -z "${PIP_INDEX_URL-}${PIP_EXTRA_INDEX_URL-}" ] || [ -n "${UV_DEFAULT_INDEX-}${UV_INDEX_URL-}" ]; }; }

if [ -n "$requirements" ] || is_package || lacks_pytest "$1"; then
    if [ -f uv.lock ] || [ -f poetry.lock ]; then
        tool=uv
        [ -f uv.lock ] || tool=poetry
        if ! has $tool; then
            python3 -m venv "$HOME/.tool"
            "$HOME/.tool/bin/pip" install --quiet --no-compile $tool
            mkdir -p "$HOME/.local/bin"
            ln -s "$HOME/.tool/bin/$tool" "$HOME/.local/bin/"
        fi
        if [ $tool = uv ]; then uv sync --frozen --inexact; else POETRY_VIRTUALENVS_IN_PROJECT=true poetry install; fi
    elif [ ! -x .venv/bin/python ]; then
        if uv_will_do; then uv venv --quiet --seed; else python3 -m venv .venv; fi
    fi
    pip_install() {
        if uv_will_do; then uv pip install --quiet --python .venv "$@"; else .venv/bin/python -m pip install --quiet --no-compile "$@"; fi
    }
    if [ ! -f uv.lock ] && [ ! -f poetry.lock ]; then
        # shellcheck disable=SC2086 # a list of words
        if [ -n "$requirements" ]; then pip_install $requirements; fi
        extras=$(cat pyproject.toml setup.cfg setup.py 2>/dev/null | sed -nE 's/^[ "]*(dev|test|tests|testing)"? *[=:].*/\1/p' | paste -sd, -)
        if is_package; then pip_install --editable ".${extras:+[$extras]}"; fi
        for group in dev test tests; do
            if sed -n '/^\[dependency-groups\]/,/^\[[a-z]/p' pyproject.toml 2>/dev/null | grep -q "^$group *="; then
                uv_will_do || pip_install 'pip>=25.1'
                pip_install --group $group
            fi
        done
    fi
    hash -r
    if lacks_pytest "$1"; then pip_install pytest; fi
fi
