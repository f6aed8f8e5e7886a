#!/bin/sh
# Usage: install.sh SOURCE VENV cpu|cuda
set -eu
case $3 in
    cpu) export UV_TORCH_BACKEND=cpu ;;
    cuda) ;;
    *) echo "TORCH=$3: use cpu or cuda." >&2 && exit 2 ;;
esac
python -m venv "$2"
"$2/bin/pip" install --quiet --no-cache-dir 'uv>=0.14'
"$2/bin/uv" pip install --quiet --no-cache --compile-bytecode --python "$2" \
    --constraints "$1/constraints.txt" "$1"
