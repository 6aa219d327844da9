#!/bin/sh
# Installs Pango and HarfBuzz-Subset, unless the given Python can already load them.
set -eu
python=$1

load() {
    "$python" -c 'from reportgen.render.pdf.libraries import require_libraries; require_libraries()'
}

if load >/dev/null 2>&1; then
    exit 0
elif command -v apt-get >/dev/null; then
    echo "PDFs need Pango and HarfBuzz-Subset. Installing them with apt-get."
    if [ "$(id -u)" = 0 ]; then sudo=; else sudo=sudo; fi
    $sudo apt-get update -qq
    $sudo apt-get install -y -qq libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
elif command -v brew >/dev/null; then
    echo "PDFs need Pango and HarfBuzz-Subset. Installing them with Homebrew."
    brew install pango
fi
load  # on any other system, this fails with the command to run
