"""`python to_gguf.py MODEL FILE` fetches a model from Hugging Face and writes it as llama.cpp reads it.

conda-forge's llama.cpp has no converter, and upstream's needs PyTorch. This one knows just the lab's two
architectures, and runs in an environment of its own.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf  # type: ignore[import-not-found]
import numpy as np  # type: ignore[import-not-found, unused-ignore]
from huggingface_hub import snapshot_download  # type: ignore[import-not-found]


def tensors(path: Path) -> Iterator[tuple[str, Any]]:
    """The safetensors package cannot give NumPy a bfloat16, which is the upper half of a float32."""
    data = memoryview(path.read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(bytes(data[8:start])).items():
        if entry.get("dtype") in ("F32", "BF16"):
            raw = data[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
            bits = (
                np.frombuffer(raw, "<u4") if entry["dtype"] == "F32" else np.frombuffer(raw, "<u2").astype("<u4") << 16
            )
            yield name, bits.view("<f4").reshape(entry["shape"])


def vocabulary(out: Any, tokenizer: dict[str, Any], spelling: Callable[[str], str] = str) -> None:
    special, ids = {token["content"] for token in tokenizer["added_tokens"]}, tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    out.add_token_list([token if token in special else spelling(token) for token in tokens])
    out.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])


def describe_llama(out: Any, config: dict[str, Any], tokenizer: dict[str, Any], folder: Path) -> None:
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    vocabulary(out, tokenizer)
    out.add_token_merges(tokenizer["model"]["merges"])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(json.loads((folder / "tokenizer_config.json").read_text())["chat_template"])


def describe_bert(out: Any, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    out.add_layer_norm_eps(config["layer_norm_eps"])
    out.add_causal_attention(False)
    out.add_pooling_type(gguf.PoolingType.MEAN)
    out.add_token_type_count(config["type_vocab_size"])
    out.add_tokenizer_model("bert")
    # WordPiece marks the pieces that continue a word, and llama.cpp those that begin one.
    vocabulary(out, tokenizer, lambda token: token[2:] if token.startswith("##") else f"\u2581{token}")


def interleaved(weights: Any, heads: int) -> Any:
    """Transformers rotates a head's two halves, and llama.cpp its neighbouring pairs."""
    return weights.reshape(heads, 2, -1, weights.shape[-1]).swapaxes(1, 2).reshape(weights.shape)


def convert(folder: Path, target: Path) -> None:
    config, tokenizer = (json.loads((folder / name).read_text()) for name in ("config.json", "tokenizer.json"))
    kind, layers = config["model_type"], config["num_hidden_layers"]
    out = gguf.GGUFWriter(target, kind)
    out.add_block_count(layers)
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    if kind == "llama":
        describe_llama(out, config, tokenizer, folder)
    else:
        describe_bert(out, config, tokenizer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[kind.upper()], layers)
    heads = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}
    for source, values in tensors(folder / "model.safetensors"):
        if source.startswith("pooler."):
            continue
        name, part = names.get_name(source, try_suffixes=(".weight", ".bias")), source.split(".")[-2]
        weights = interleaved(values, config[heads[part]]) if part in heads else values
        if kind == "llama" and weights.ndim == 2:
            small = gguf.GGMLQuantizationType.Q8_0
            out.add_tensor(name, gguf.quantize(weights, small), raw_dtype=small)
        else:
            out.add_tensor(name, weights)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    wanted = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    with tempfile.TemporaryDirectory() as cache:
        convert(Path(snapshot_download(sys.argv[1], allow_patterns=wanted, cache_dir=cache)), Path(sys.argv[2]))
