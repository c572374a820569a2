#!/bin/sh
# Installs the pinned drivers into DIR. No browser is downloaded. Selenium needs chromedriver on the PATH.
set -eu
mkdir -p "${1:?usage: setup.sh DIR}/node"
cd "$1"
python3 -m venv uv
uv/bin/pip install -q uv==0.13.15
export UV_SYSTEM_CERTS=1
for venv in py bu; do
  uv/bin/uv venv -q --allow-existing --no-python-downloads --python uv/bin/python $venv
done
uv/bin/uv pip install -q --python py/bin/python \
  playwright==1.66.1 patchright==1.64.3 selenium==4.51.0 zendriver==0.17.1 pydoll-python==3.0.0
# browser-use pins its own dependencies exactly, so it gets a venv to itself.
uv/bin/uv pip install -q --python bu/bin/python browser-use==0.13.14
echo '{"private": true}' > node/package.json
npm install --prefix node --ignore-scripts --no-audit --no-fund puppeteer-core@24.43.1
