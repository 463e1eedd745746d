#!/bin/sh
# Serve SmolLM3-3B, quantised to Q4_0, at http://127.0.0.1:8089/v1.
#
#     benchmarks/steering/serve.sh FOLDER [more llama-server flags]
#
# Needs llama.cpp's llama-server and llama-quantize on PATH and, the first time,
# `pip install huggingface_hub gguf`. The model file is made in FOLDER and kept.
set -eu
here=$(dirname "$0")
folder=${1:?usage: serve.sh FOLDER [llama-server flags]}
shift
model=$folder/smollm3-3b-q4_0.gguf

if [ ! -f "$model" ]; then
    mkdir -p "$folder"
    checkpoint=$(python -c 'import huggingface_hub as hub
print(hub.snapshot_download("HuggingFaceTB/SmolLM3-3B", allow_patterns=["*.json", "*.safetensors"]))')
    python "$here/to_gguf.py" "$checkpoint" "$model.f16"
    llama-quantize "$model.f16" "$model.part" Q4_0
    rm "$model.f16"
    mv "$model.part" "$model"
fi

# The sampling is the model card's. Its top-k is the default of Transformers, which the card uses.
exec llama-server --model "$model" --alias smollm3-3b --host 127.0.0.1 --port 8089 \
    --temp 0.6 --top-p 0.95 --top-k 50 --min-p 0 \
    --parallel 5 --ctx-size 7680 --flash-attn off --poll 0 \
    --jinja --chat-template-file "$here/smollm3.jinja" "$@"
