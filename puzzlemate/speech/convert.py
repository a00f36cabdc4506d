"""Turns a Whisper model in the Transformers layout into CTranslate2's, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Weights = dict[str, NDArray[np.floating]]

_TIMESTAMP_STEP_S = 0.02


def convert_whisper(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8-sig"))
    generation = json.loads((source / "generation_config.json").read_text(encoding="utf-8-sig"))
    weights = {name.removeprefix("model."): value for name, value in load_file(source / "model.safetensors").items()}
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _set_stack(spec.encoder, weights, "encoder")
    _set_linear(spec.encoder.conv1, weights, "encoder.conv1")
    _set_linear(spec.encoder.conv2, weights, "encoder.conv2")
    _set_stack(spec.decoder, weights, "decoder")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.register_vocabulary(_vocabulary(source / "tokenizer.json", config["vocab_size"]))
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(parents=True, exist_ok=True)
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _set_stack(stack: Any, weights: Weights, name: str) -> None:
    stack.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
    _set_norm(stack.layer_norm, weights, f"{name}.layer_norm")
    for index, layer in enumerate(stack.layer):
        path = f"{name}.layers.{index}"
        _set_attention(layer.self_attention, weights, f"{path}.self_attn", fused=("qkv",))
        if name == "decoder":
            _set_attention(layer.attention, weights, f"{path}.encoder_attn", fused=("q", "kv"))
        _set_linear(layer.ffn.linear_0, weights, f"{path}.fc1")
        _set_linear(layer.ffn.linear_1, weights, f"{path}.fc2")
        _set_norm(layer.ffn.layer_norm, weights, f"{path}.final_layer_norm")


def _set_attention(attention: Any, weights: Weights, path: str, fused: tuple[str, ...]) -> None:
    no_bias = np.zeros_like(weights[f"{path}.q_proj.bias"])  # Whisper's key projection has none
    for linear, parts in zip(attention.linear, fused, strict=False):
        linear.weight = np.concatenate([weights[f"{path}.{part}_proj.weight"] for part in parts])
        linear.bias = np.concatenate([weights.get(f"{path}.{part}_proj.bias", no_bias) for part in parts])
    _set_linear(attention.linear[-1], weights, f"{path}.out_proj")
    _set_norm(attention.layer_norm, weights, f"{path}_layer_norm")


def _set_linear(linear: Any, weights: Weights, path: str) -> None:
    linear.weight, linear.bias = weights[f"{path}.weight"], weights[f"{path}.bias"]


def _set_norm(norm: Any, weights: Weights, path: str) -> None:
    norm.gamma, norm.beta = weights[f"{path}.weight"], weights[f"{path}.bias"]


def _vocabulary(tokenizer: Path, size: int) -> list[str]:
    """Older tokenizer files leave out the timestamp tokens at the end."""
    ids: dict[str, int] = Tokenizer.from_file(str(tokenizer)).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    return tokens + [f"<|{step * _TIMESTAMP_STEP_S:.2f}|>" for step in range(size - len(tokens))]
