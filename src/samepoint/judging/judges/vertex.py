"""vertex/MODEL: Claude on Google Cloud's Vertex AI."""

import anthropic

from samepoint.judging.judges import clouds, hosted
from samepoint.judging.judges.anthropic import MessagesJudge
from samepoint.judging.judges.base import JudgeOptions

_HOSTS = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}


def open_judge(options: JudgeOptions) -> MessagesJudge:
    region, token = clouds.variable("CLOUD_ML_REGION") or "", clouds.variable(clouds.VERTEX_TOKEN)
    client = anthropic.AsyncAnthropicVertex(
        region=region,
        project_id=clouds.variable("ANTHROPIC_VERTEX_PROJECT_ID") or "",
        access_token=token,
        base_url=options.address or f"https://{_HOSTS.get(region, f'{region}-aiplatform')}.googleapis.com/v1",
        **hosted.client_options(options),
    )
    return MessagesJudge(
        client, hosted.Sdk(f"{clouds.VERTEX_TOKEN} or Google's default credentials", (token,)), options
    )
