"""Two real OpenAI-compatible endpoints: llama.cpp with a tiny chat model, and with an embedding model."""

import shutil
import sys
import tempfile
from pathlib import Path

from lab.cache import once
from lab.places import CACHE, CHAT_PORT, EMBEDDINGS_PORT, NODE, TOKENS
from lab.processes import need, run, start

CHAT_MODEL, EMBEDDING_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct", "sentence-transformers/all-MiniLM-L6-v2"
CHAT_WINDOW = 1024  # Less than the skill, so that a test of overflow costs no time.

_LLAMA, _MODELS = CACHE / "llama", CACHE / "models"
_LLAMA_PACKAGE = "llama.cpp=*=cpu*"
_CONVERTER = Path(__file__).with_name("to_gguf.py")
_CONVERTER_NEEDS = ("gguf==0.19.0", "huggingface-hub")


def install_models() -> None:
    once("llama.cpp", _llama, _LLAMA_PACKAGE)
    once("models", _convert, CHAT_MODEL, EMBEDDING_MODEL, *_CONVERTER_NEEDS, _CONVERTER)


def start_models() -> None:
    _serve("chat", CHAT_MODEL, CHAT_PORT, f"--ctx-size={CHAT_WINDOW}", f"--api-key={TOKENS['model']}")
    _serve("embeddings", EMBEDDING_MODEL, EMBEDDINGS_PORT, "--ctx-size=512", "--embeddings")


def _llama() -> None:
    shutil.rmtree(_LLAMA, ignore_errors=True)
    run(need("micromamba"), "create", "--yes", "--quiet", "--prefix", _LLAMA, "--channel=conda-forge", _LLAMA_PACKAGE)


def _convert() -> None:
    _MODELS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as venv:
        run(sys.executable, "-m", "venv", venv)
        run(f"{venv}/bin/pip", "install", "--quiet", "--no-compile", *_CONVERTER_NEEDS)
        for model in (CHAT_MODEL, EMBEDDING_MODEL):
            run(f"{venv}/bin/python", "-P", _CONVERTER, model, _file(model))


def _file(model: str) -> Path:
    return _MODELS / f"{model.partition('/')[2]}.gguf"


def _serve(name: str, model: str, port: int, *options: str) -> None:
    """On one thread: llama.cpp's threads spin while they wait for each other, and crawl beside busy pods."""
    values = {"model": _file(model), "alias": model, "host": NODE, "port": port, "threads": 1, "parallel": 1}
    flags = [*(f"--{flag}={value}" for flag, value in values.items()), *options, "--offline", "--no-ui"]
    start(name, _LLAMA / "bin" / "llama-server", *(word for flag in flags for word in flag.split("=", 1)))
