"""Uses Stoa through the official `openai` package, and prints what came back as one JSON object."""

import argparse
import json

from openai import BadRequestError, DefaultHttpxClient, OpenAI
from openai.types.chat import ChatCompletionMessageParam

MODEL = "stoa"

Messages = list[ChatCompletionMessageParam]


def stream(client: OpenAI, messages: Messages) -> dict[str, object]:
    text = ""
    finish_reason: str | None = None
    usage: dict[str, object] | None = None
    chunks = client.chat.completions.create(
        model=MODEL, messages=messages, stream=True, stream_options={"include_usage": True}
    )
    for chunk in chunks:
        for choice in chunk.choices:
            text += choice.delta.content or ""
            finish_reason = choice.finish_reason or finish_reason
        if chunk.usage:
            usage = chunk.usage.to_dict()
    return {"streamed": text, "finish_reason": finish_reason, "usage": usage}


def refusal_code(client: OpenAI, messages: Messages) -> str | None:
    """The code with which a request that brings its own tools is refused."""
    try:
        client.chat.completions.create(
            model=MODEL, messages=messages, tools=[{"type": "function", "function": {"name": "own_tool"}}]
        )
    except BadRequestError as refusal:
        return refusal.code
    raise SystemExit("a request with its own tools was accepted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url", help="ends in /v1")
    parser.add_argument("key")
    parser.add_argument("prompt")
    args = parser.parse_args()

    # A retry would hide a fault, and a proxy from the environment cannot reach loopback.
    client = OpenAI(
        base_url=args.base_url,
        api_key=args.key,
        max_retries=0,
        timeout=60,
        http_client=DefaultHttpxClient(trust_env=False),
    )
    messages: Messages = [{"role": "user", "content": args.prompt}]
    report = {
        "models": [model.id for model in client.models.list()],
        **stream(client, messages),
        "whole": client.chat.completions.create(model=MODEL, messages=messages).choices[0].message.content,
        "refusal_code": refusal_code(client, messages),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
