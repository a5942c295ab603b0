"""local/minilm: word overlap, and MiniLM's view of whole texts and of their tokens."""

import hashlib
import logging
import warnings
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.judging.judges.base import JudgeOptions
from samepoint.judging.judges.head import Head, ScreeningJudge

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER, MODEL = "tokenizer.json", "onnx/model_quantized.onnx"
_SHA256 = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    MODEL: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}


def version() -> str:
    return f"{Head.load('minilm').version}-{REVISION[:8]}"


def fetch(model_dir: Path | None) -> Path:
    folder = model_dir or _download()
    for name, expected in _SHA256.items():
        # The revision is in the cache key, so other weights must not answer under it.
        path = folder / name
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != expected:
            raise Refusal(
                f"{path}: is missing or is not the file of {REPOSITORY} at revision {REVISION}. "
                "Point model_dir at a copy of that revision, or use judge=local/words."
            )
    return folder


def _download() -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with disable_progress_bars(), warnings.catch_warnings(action="ignore"):
            paths = {name: hf_hub_download(REPOSITORY, name, revision=REVISION) for name in _SHA256}
    except Exception as error:  # the hub passes on its HTTP client's errors beside its own
        raise Refusal(
            f"The download of {REPOSITORY} failed ({type(error).__name__}). "
            "Set model_dir to a folder that holds it, or use judge=local/words, which downloads nothing."
        ) from None
    finally:
        logger.setLevel(level)
    return Path(paths[TOKENIZER]).parent


def open_judge(options: JudgeOptions) -> ScreeningJudge:
    from samepoint.judging.judges.encoder import Encoder

    folder = options.model_dir or Path()
    return ScreeningJudge("minilm", Head.load("minilm"), Encoder(folder / TOKENIZER, folder / MODEL).features)
