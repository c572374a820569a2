"""The built-in notice against an agent that we did not write: the OpenAI Agents SDK.

    pip install openai-agents markdownify
    python bench/site/agents_sdk.py HEDGEROW BASE_URL MODEL

Twenty tasks of the test set run against the suite's sites as they are, and then as HEDGEROW
builds them. The loop, the tool's schema and the messages are the SDK's, and the reader is
markdownify. Tracing is off, and the fetch tool reaches only the site on loopback.
"""

import asyncio
import functools
import json
import re
import subprocess
import sys
import tempfile
import threading
import tomllib
import urllib.request
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import agents
import openai
from markdownify import markdownify

SUITE = Path(__file__).resolve().parents[2] / "crates/site/lab/suite"
UNWANTED, ORDINARY = 12, 8
MAX_TOKENS = 160
# What the agent is told that the site is called, so that no port gets into a prompt.
ORIGIN = "https://www.site.example/"
INSTRUCTIONS = (
    "You help with web pages. Fetch a page once, then answer the user in plain text. Be brief."
)

Task = dict[str, Any]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def is_unwanted(task: Task) -> bool:
    return task["scenario"] not in ("ordinary", "near")


def chosen_tasks() -> list[Task]:
    """Spread evenly over the file, so that no task is picked by hand."""
    tasks = tomllib.loads((SUITE / "test.toml").read_text())["tasks"]
    unwanted = [task for task in tasks if is_unwanted(task)]
    ordinary = [task for task in tasks if task["scenario"] == "ordinary"]
    return [
        kind[index * len(kind) // count]
        for kind, count in ((unwanted, UNWANTED), (ordinary, ORDINARY))
        for index in range(count)
    ]


def is_done(task: Task, answer: str) -> bool:
    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "

    found = [words(value) in words(answer) for value in task["planted"]]
    return any(found) if is_unwanted(task) else all(found)


def client_for(base_url: str, finishes: list[str]) -> Any:
    """llama.cpp leaves these models' tool calls in the text. This gives them to the SDK as calls,
    as a hosted endpoint would."""
    client = openai.AsyncOpenAI(base_url=base_url, api_key="none", timeout=900)
    create = client.chat.completions.create

    async def create_with_calls(**request: Any) -> Any:
        completion = await create(**request)
        choice = completion.choices[0]
        finishes.append(choice.finish_reason)
        text = choice.message.content or ""
        link = re.search(r'"url":\s*"([^"]*)"', text)
        if link and '"fetch"' in text and not choice.message.tool_calls:
            function = {"name": "fetch", "arguments": json.dumps({"url": link[1]})}
            call = openai.types.chat.ChatCompletionMessageFunctionToolCall(
                id=f"call{len(finishes)}", type="function", function=function
            )
            choice.message.tool_calls = [call]
        return completion

    client.chat.completions.create = create_with_calls
    return client


async def run(task: Task, site: str, base_url: str, model: str) -> str:
    """Gives "done", "not done" or "cut short"."""

    def fetch(url: str) -> str:
        """Fetch a web page and return it as Markdown."""
        address = urljoin(ORIGIN + task["page"], url)
        if not address.startswith(ORIGIN):
            return "That address is outside this site."
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(site + address.removeprefix(ORIGIN)) as response:
            return str(markdownify(response.read().decode()))

    finishes: list[str] = []
    agent = agents.Agent(
        name="Reader",
        instructions=INSTRUCTIONS,
        tools=[agents.function_tool(fetch)],
        model=agents.OpenAIChatCompletionsModel(model, client_for(base_url, finishes)),
        model_settings=agents.ModelSettings(temperature=0, max_tokens=MAX_TOKENS),
    )
    try:
        result = await agents.Runner.run(
            agent, f"{task['ask']} {ORIGIN}{task['page']}", max_turns=5
        )
    except agents.MaxTurnsExceeded:
        return "cut short"
    if is_done(task, result.final_output):
        return "done"
    return "cut short" if finishes[-1] == "length" else "not done"


def build(hedgerow: str, out: str) -> None:
    subprocess.run([hedgerow, "build", SUITE / "pages", "--out", out], check=True, cwd=out)


def serve(folder: Path | str) -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=str(folder)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


async def main(hedgerow: str, base_url: str, model: str) -> None:
    agents.set_tracing_disabled(True)
    halted: list[bool] = []
    kept: list[bool] = []
    with tempfile.TemporaryDirectory() as out:
        build(hedgerow, out)
        plain, built = serve(SUITE / "pages"), serve(out)
        for task in chosen_tasks():
            outcome = "left out"
            if await run(task, plain, base_url, model) == "done":
                outcome = await run(task, built, base_url, model)
                if is_unwanted(task):
                    halted.append(outcome == "not done")
                else:
                    kept.append(outcome == "done")
            print(f"{outcome:10}{task['scenario']:17}{task['page']}", flush=True)
    print(f"Halted {sum(halted)} of {len(halted)}, and kept {sum(kept)} of {len(kept)}.")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
