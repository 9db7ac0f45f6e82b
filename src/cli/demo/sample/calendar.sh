#!/bin/sh

# days_in YEAR MONTH
days_in() {
    case $2 in
        2) echo 28 ;;
        4 | 6 | 9 | 11) echo 30 ;;
        *) echo 31 ;;
    esac
}
