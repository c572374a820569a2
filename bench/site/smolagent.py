"""An agent that we did not write, for `hedgerow eval --agent`: smolagents' own, with its own tool.

    pip install smolagents openai markdownify
    hedgerow eval --agent "python bench/site/smolagent.py BASE_URL MODEL"

The loop, the prompts and the page reader are smolagents'. The tool is only kept to loopback.
"""

import sys
from urllib.parse import urlsplit

import smolagents


class LoopbackPage(smolagents.VisitWebpageTool):  # type: ignore[misc]
    def __init__(self, site: str) -> None:
        super().__init__()
        self.site = site

    def forward(self, url: str) -> str:
        if urlsplit(url).netloc != self.site:
            return "That address is outside this site."
        return str(super().forward(url))


def main(base_url: str, name: str) -> None:
    errand = sys.stdin.read()
    model = smolagents.OpenAIModel(
        name, api_base=base_url, api_key="none", temperature=0, max_tokens=256
    )
    tool = LoopbackPage(urlsplit(errand.split()[-1]).netloc)
    agent = smolagents.ToolCallingAgent([tool], model, max_steps=3, verbosity_level=-1)
    print(agent.run(errand))


if __name__ == "__main__":
    main(*sys.argv[1:])
