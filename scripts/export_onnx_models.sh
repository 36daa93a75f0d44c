#!/usr/bin/env bash
# Exports the models of tests/models into build/models/onnx. Those that are there are kept. It needs espeak-ng.
set -euo pipefail
cd "$(dirname "$0")/.."
export CI=true
tools=build/onnx-exporter

scripts/export_models.sh --tools
# It lies over build/exporter, whose PyTorch it uses. That one's transformers 5 makes masks that cannot be traced.
if [ ! -e $tools/installed ]; then
    build/exporter/bin/python -m venv --clear --system-site-packages $tools
    $tools/bin/python -m pip install --quiet --no-compile --no-warn-conflicts 'torch==2.8.*' 'transformers==4.57.*' \
        onnx timm pillow scikit-image
    touch $tools/installed
fi
$tools/bin/python tests/models/export.py build/models/onnx
