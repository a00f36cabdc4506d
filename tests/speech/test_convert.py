import json
import shutil

import numpy as np
from safetensors.numpy import save_file

from puzzlemate.settings import Settings, load_settings
from puzzlemate.speech import missing_models
from puzzlemate.speech.cache import whisper_folder
from puzzlemate.speech.whisper import Whisper

WIDTH, VOCABULARY = 16, 51_865


def save_small_whisper(folder):
    """One layer of random weights, named as Transformers names them."""
    shapes = {"encoder.conv1": (WIDTH, 80, 3), "encoder.conv2": (WIDTH, WIDTH, 3)}
    for stack, attentions in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        linears = ["fc1", "fc2", *(f"{each}.{part}_proj" for each in attentions for part in ("q", "k", "v", "out"))]
        shapes |= {f"{stack}.layers.0.{name}": (WIDTH, WIDTH) for name in linears}
        shapes |= {f"{stack}.layers.0.{name}_layer_norm": (WIDTH,) for name in ("final", *attentions)}
        shapes[f"{stack}.layer_norm"] = (WIDTH,)
    biases = {f"model.{name}.bias": np.zeros(WIDTH, np.float32) for name in shapes if "k_proj" not in name}
    shapes |= {"encoder.embed_positions": (1500, WIDTH), "decoder.embed_positions": (448, WIDTH)}
    shapes["decoder.embed_tokens"] = (VOCABULARY, WIDTH)
    random = np.random.default_rng(0)
    weights = {f"model.{name}.weight": random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    folder.mkdir()
    save_file(weights | biases, folder / "model.safetensors")
    sizes = {f"{stack}_{size}": 1 for stack in ("encoder", "decoder") for size in ("layers", "attention_heads")}
    (folder / "config.json").write_text(json.dumps(sizes | {"vocab_size": VOCABULARY}))
    generation = {"suppress_tokens": [1], "begin_suppress_tokens": [220], "alignment_heads": [[0, 0]]}
    (folder / "generation_config.json").write_text(json.dumps(generation))
    shutil.copy(whisper_folder("base", load_settings().cache_dir) / "tokenizer.json", folder)


def test_a_users_transformers_folder_is_converted_once_and_left_alone(tmp_path, capsys):
    own, cache = tmp_path / "own", tmp_path / "cache"
    save_small_whisper(own)
    before = sorted(own.iterdir())
    capsys.readouterr()
    converted = whisper_folder(str(own), cache)
    assert converted == whisper_folder(str(own), cache)
    assert capsys.readouterr().err.count("Converting") == 1
    assert sorted(own.iterdir()) == before
    assert not Whisper(converted, threads=1).transcribe(np.zeros(1600, np.float32), rough=True).sure
    settings = Settings(cache_dir=cache).changed({"speech": {"whisper": str(own)}})
    assert not any("Whisper" in name for name in missing_models(settings))
