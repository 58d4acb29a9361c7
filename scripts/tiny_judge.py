"""Serves SmolLM2-135M with llama.cpp, and checks that it fails the exam but can be asked.

    python scripts/tiny_judge.py

Needs `llama-server` on PATH (conda-forge's `llama.cpp`), the `deep` and `judge` extras, and `gguf`.
"""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVIEWS = "rating,text\n1,Oh great. It leaks. Just what I wanted.\n1,Thanks a lot for the rust.\n"


def convert(out: Path) -> None:
    """To GGUF, from its makers' own weights."""
    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(MODEL, f"{name}.json")).read_text("utf-8"))
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer, layers = gguf.GGUFWriter(out, "llama"), config["num_hidden_layers"]
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    words = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(words)
    writer.add_token_types([3 if word in special else 1 for word in words])
    writer.add_token_merges([x if isinstance(x, str) else " ".join(x) for x in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    content = Path(hf_hub_download(MODEL, "model.safetensors")).read_bytes()
    for name, tensor in safetensors.deserialize(content):
        # bfloat16 is the upper half of float32.
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        values = bits.view(np.float32).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, not halves.
            values = (
                values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            )
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim > 1 else "F32"]
        own = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(own, gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def wait_for(url: str, server: subprocess.Popen) -> None:
    while server.poll() is None:
        with suppress(OSError):
            urllib.request.urlopen(f"{url}/models").close()
            return
        time.sleep(0.2)
    sys.exit("llama-server stopped.")


def main(folder: Path) -> None:
    if not shutil.which("llama-server"):
        sys.exit("llama-server is not on PATH. conda-forge has it, as llama.cpp.")
    convert(weights := folder / "model.gguf")
    (reviews := folder / "reviews.csv").write_text(REVIEWS)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/v1"
    serve = ["llama-server", "-m", weights, "--port", str(port), "-c", "8192", "-t", "1"]
    with subprocess.Popen(serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(url, server)
            score = [
                sys.executable,
                "-m",
                "sasi_jobs",
                "score",
                reviews,
                "--out",
                folder / "scores",
            ]
            score += ["--judge", "smollm2", "--judge-url", url]
            examined = subprocess.run(score, stderr=subprocess.PIPE, text=True)
            print(examined.stderr)
            assert examined.returncode == 2 and "failed the judge's exam" in examined.stderr
            done = subprocess.run([*score, "--no-judge-exam", "--json"], stdout=subprocess.PIPE)
            print(counts := json.loads(done.stdout)["judge"])
            assert (counts["asked"], counts["pending"]) == (2, 0)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
