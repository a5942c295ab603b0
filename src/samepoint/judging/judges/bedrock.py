"""bedrock/MODEL: Claude on Amazon Bedrock."""

import anthropic

from samepoint.judging.judges import clouds, hosted
from samepoint.judging.judges.anthropic import MessagesJudge
from samepoint.judging.judges.base import JudgeOptions


def open_judge(options: JudgeOptions) -> MessagesJudge:
    region, token = clouds.bedrock_region(), clouds.variable(clouds.BEDROCK_TOKEN)
    client = anthropic.AsyncAnthropicBedrock(
        api_key=token,
        aws_region=region,
        base_url=options.address or f"https://bedrock-runtime.{region}.amazonaws.com",
        **hosted.client_options(options),
    )
    secrets = token, clouds.variable("AWS_SECRET_ACCESS_KEY"), clouds.variable("AWS_SESSION_TOKEN")
    return MessagesJudge(client, hosted.Sdk(f"{clouds.BEDROCK_TOKEN} or the AWS credentials", secrets), options)
