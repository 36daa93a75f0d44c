#!/usr/bin/env bash
# Exports the models of tests/clients into build/models. Those that are there are kept.
# Without MATRIX=all that is one model.
# With --tools it only installs build/exporter.
set -euo pipefail
cd "$(dirname "$0")/.."
export CI=true
tools=$PWD/build/exporter

install_tools() {
    [ ! -e "$tools/installed" ] || return 0
    rm -rf "$tools"
    # Its PyTorch brings no GPU libraries. Without the pin, pip would replace it with one that cannot trace these models.
    micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge \
        python=3.11 pip 'pytorch-cpu=2.8' torchvision >/dev/null
    "$tools/bin/python" -m pip install --quiet --no-compile 'torch==2.8.*' optimum-intel==2.2.0 \
        openvino==2026.4.1 openvino-tokenizers==2026.4.1.0
    touch "$tools/installed"
}

export_model() {
    local folder=build/models/$1
    shift
    [ ! -d "$folder" ] || return 0
    install_tools
    rm -rf "$folder.partial"
    "$tools/bin/optimum-cli" export openvino "$@" "$folder.partial"
    mv "$folder.partial" "$folder"
}

if [ "${1:-}" = --tools ]; then
    install_tools
    exit
fi

chat=(--model HuggingFaceTB/SmolLM2-135M-Instruct --task text-generation-with-past)
export_model smollm-int4 "${chat[@]}" --weight-format int4 --sym --group-size 64 --ratio 1.0
export_model minilm --model sentence-transformers/all-MiniLM-L6-v2 --task feature-extraction --library transformers
[ "${MATRIX:-}" = all ] || exit 0
export_model smollm-f16 "${chat[@]}" --weight-format fp16
export_model whisper-tiny --model openai/whisper-tiny --task automatic-speech-recognition-with-past --weight-format fp16
