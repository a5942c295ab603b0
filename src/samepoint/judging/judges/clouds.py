"""What Bedrock and Vertex need from the environment. It is checked without their SDK, before any job starts."""

import importlib
import importlib.util
import os

BEDROCK_TOKEN, VERTEX_TOKEN = "AWS_BEARER_TOKEN_BEDROCK", "CLOUDSDK_AUTH_ACCESS_TOKEN"


def variable(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def bedrock_region() -> str | None:
    region = variable("AWS_REGION") or variable("AWS_DEFAULT_REGION")
    if region or not _is_installed("boto3"):
        return region
    try:
        return importlib.import_module("boto3").Session().region_name or None
    except importlib.import_module("botocore.exceptions").BotoCoreError:
        return None


def bedrock_lacks() -> list[str]:
    has_credentials = variable(BEDROCK_TOKEN) or _is_installed("boto3")
    needs = {"set AWS_REGION": bedrock_region(), f"install samepoint[bedrock] or set {BEDROCK_TOKEN}": has_credentials}
    return [step for step, done in needs.items() if not done]


def vertex_markup() -> float:
    """The price list has only the global endpoint's prices."""
    return 1.0 if variable("CLOUD_ML_REGION") == "global" else 1.1


def vertex_lacks() -> list[str]:
    needs: dict[str, object] = {
        f"set {name}": variable(name) for name in ("CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID")
    }
    needs[f"install samepoint[vertex] or set {VERTEX_TOKEN}"] = variable(VERTEX_TOKEN) or _is_installed("google.auth")
    return [step for step, done in needs.items() if not done]
