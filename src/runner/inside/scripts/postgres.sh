#!/bin/sh
# Starts an empty Postgres, and returns once it takes queries.
set -eu
for folder in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin; do PATH=$folder:$PATH; done
initdb --pgdata /tmp/postgres --username postgres --auth trust --encoding UTF8 --no-sync >/dev/null
pg_ctl start --pgdata /tmp/postgres --silent --wait --log /tmp/postgres.log --options '-F -k /tmp' ||
    { cat /tmp/postgres.log && exit 1; }
