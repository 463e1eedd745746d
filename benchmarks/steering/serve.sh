#!/bin/sh
# Serve SmolLM2-1.7B-Instruct, quantised to Q4_0, at http://127.0.0.1:8089/v1.
#
#     benchmarks/steering/serve.sh FOLDER [more llama-server flags]
#
# Needs llama.cpp's llama-server and llama-quantize on PATH and, the first time,
# `pip install huggingface_hub gguf`. The model file is made in FOLDER and kept.
set -eu
here=$(dirname "$0")
folder=${1:?usage: serve.sh FOLDER [llama-server flags]}
shift
model=$folder/smollm2-1.7b-q4_0.gguf

if [ ! -f "$model" ]; then
    mkdir -p "$folder"
    checkpoint=$(python -c 'import huggingface_hub as hub
print(hub.snapshot_download(
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    allow_patterns=["config.json", "model.safetensors", "tokenizer*.json", "merges.txt"],
))')
    python "$here/to_gguf.py" "$checkpoint" "$model.f16"
    llama-quantize "$model.f16" "$model.part" Q4_0
    rm "$model.f16"
    mv "$model.part" "$model"
fi

exec llama-server --model "$model" --alias smollm2-1.7b --host 127.0.0.1 --port 8089 \
    --parallel 4 --ctx-size 4096 --cache-ram 3000 --poll 0 \
    --jinja --skip-chat-parsing --chat-template-file "$here/smollm2.jinja" "$@"
