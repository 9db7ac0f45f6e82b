#!/bin/sh
# Installs one agent, with all that it needs, into an empty folder.
# Arguments: the folder, the program, npm or pypi, the package, its extras, and the version.
set -eu
cd "$1"
program=$2 package=$4 extras=$5 version=$6

if [ "$3" = pypi ]; then
    python3 -m venv .
    bin/pip install --quiet --no-cache-dir "$package$extras==$version"
else
    # With a Node of its own, so that a project's may be any version.
    echo '{}' >package.json
    npm install --cache .cache --loglevel error node@22 "$package@$version"
    rm -rf .cache
    mkdir bin
    if head -c 100 "node_modules/.bin/$program" | grep -aq '^#!.*node'; then
        cat >"bin/$program" <<END
#!/bin/sh
own=\$(dirname "\$(readlink -f "\$0")")/../node_modules/.bin
exec "\$own/node" "\$own/$program" "\$@"
END
        chmod +x "bin/$program"
    else
        ln -s "../node_modules/.bin/$program" bin/
    fi
fi
"bin/$program" --version >/dev/null
echo "$version" >version
