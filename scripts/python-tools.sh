# Sourced: installs pyproject.toml's development tools in build/venv, and puts them on the PATH.
if [ ! build/venv/installed -nt pyproject.toml ]; then
  python3 -m venv build/venv
  build/venv/bin/pip install --quiet --no-compile 'pip>=25.1'
  build/venv/bin/pip install --quiet --no-compile --group dev
  touch build/venv/installed
fi
export PATH=$PWD/build/venv/bin:$PATH
