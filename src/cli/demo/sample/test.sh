#!/bin/sh
# shellcheck source-path=SCRIPTDIR
. ./calendar.sh

passed=0
expect() {
    found=$(days_in "$1" "$2")
    if [ "$found" != "$3" ]; then
        echo "FAIL: month $2 of $1 has $3 days, but days_in says $found"
        exit 1
    fi
    passed=$((passed + 1))
}

expect 2027 1 31
expect 2027 2 28
expect 2027 4 30
expect 2100 2 28
echo "$passed passed"
