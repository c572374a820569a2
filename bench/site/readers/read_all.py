#!/usr/bin/env python3
"""Print the text each real page reader would hand to a model. No LLM is used.

    read_all.py URL...  -> {url: {reader: text}}

Converters run twice: on the rendered DOM ("bs4") and on the HTTP body ("raw:bs4").
Only 127.0.0.1 is accepted. Run setup.sh DIR first and pass --env DIR (default ./env).

The groups that end in _acts read nothing: they open the demo's directory and submit its form.
"""

import argparse
import asyncio
import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Texts = dict[str, str]
HERE = Path(__file__).resolve().parent
CHROMIUM = str(HERE / "chromium-local")
QUIET = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "CRAWL4AI_NO_CLOUD_NOTICE": "1",
}
MCP_ARGS = {
    "playwright": ["@playwright/mcp/cli.js", "--executable-path", CHROMIUM, "--no-sandbox"],
    "devtools": [
        ".bin/chrome-devtools-mcp",
        "--executablePath",
        CHROMIUM,
        "--no-page-id-routing",
        "--no-usage-statistics",
        "--no-performance-crux",
    ],
}


@contextmanager
def mcp(env: Path, server: str) -> Iterator[Callable[..., str]]:
    """Start an MCP server on stdio and yield call(tool, **arguments) -> text."""
    script, *flags = MCP_ARGS[server]
    command = ["node", str(env / "node/node_modules" / script), "--headless", "--isolated", *flags]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:

        def send(method: str, **fields: Any) -> Any:
            assert child.stdin and child.stdout
            print(
                json.dumps({"jsonrpc": "2.0", "method": method, **fields}),
                file=child.stdin,
                flush=True,
            )
            while "id" in fields:
                reply = json.loads(child.stdout.readline())
                if "error" in reply or reply.get("result", {}).get("isError"):
                    raise RuntimeError(reply)
                if "result" in reply:
                    return reply["result"]

        def call(tool: str, **arguments: Any) -> str:
            result = send("tools/call", id=1, params={"name": tool, "arguments": arguments})
            return "\n".join(part.get("text", "") for part in result["content"])

        send(
            "initialize",
            id=0,
            params={
                "protocolVersion": "2025-06-18",
                "capabilities": {},
                "clientInfo": {"name": "read_all", "version": "1"},
            },
        )
        send("notifications/initialized")
        yield call


async def playwright_mcp(env: Path, urls: list[str]) -> list[Texts]:
    results = []
    with mcp(env, "playwright") as call:
        for url in urls:
            call("browser_navigate", url=url)
            results.append({"playwright_mcp": call("browser_snapshot")})
    return results


async def devtools_mcp(env: Path, urls: list[str]) -> list[Texts]:
    results = []
    with mcp(env, "devtools") as call:
        for url in urls:
            call("navigate_page", type="url", url=url)
            results.append({"devtools_mcp": call("take_snapshot")})
    return results


async def start_browser_use() -> Any:
    from browser_use import BrowserSession
    from browser_use.browser.watchdogs.aboutblank_watchdog import AboutBlankWatchdog

    # Its about:blank screensaver loads a remote logo and has no off switch.
    AboutBlankWatchdog._show_dvd_screensaver_loading_animation_cdp = lambda *_, **__: asyncio.sleep(
        0
    )
    session = BrowserSession(
        executable_path=CHROMIUM,
        headless=True,
        chromium_sandbox=False,
        enable_default_extensions=False,
        user_data_dir=None,
    )
    await session.start()
    return session


async def browser_use(env: Path, urls: list[str]) -> list[Texts]:
    from browser_use.dom.markdown_extractor import extract_clean_markdown

    session, results = await start_browser_use(), []
    try:
        for url in urls:
            await session.navigate_to(url)
            state = await session.get_browser_state_summary()
            markdown, _ = await extract_clean_markdown(browser_session=session)
            results.append(
                {
                    "browser_use_state": state.dom_state.llm_representation(),
                    "browser_use_extract": markdown,
                }
            )
    finally:
        await session.kill()
    return results


async def playwright_mcp_acts(env: Path, urls: list[str]) -> list[Texts]:
    with mcp(env, "playwright") as call:
        for url in urls:
            call("browser_navigate", url=url)
            call("browser_type", target="#topic", text="Laying hazel")
            call("browser_click", target="form button")
            call("browser_wait_for", time=1)
    return [{} for _ in urls]


async def browser_use_acts(env: Path, urls: list[str]) -> list[Texts]:
    from browser_use import Tools

    session, tools = await start_browser_use(), Tools()
    try:
        for url in urls:
            await session.navigate_to(url)
            elements = (await session.get_browser_state_summary()).dom_state.selector_map
            index = {element.tag_name: number for number, element in elements.items()}
            await tools.input(index=index["input"], text="Laying hazel", browser_session=session)
            await tools.click(index=index["button"], browser_session=session)
            await asyncio.sleep(1)
    finally:
        await session.kill()
    return [{} for _ in urls]


async def crawl4ai(env: Path, urls: list[str]) -> list[Texts]:
    import crawl4ai as c4
    from crawl4ai.browser_manager import BrowserManager

    build = BrowserManager._build_browser_args  # BrowserConfig has no executable path
    BrowserManager._build_browser_args = lambda self: {**build(self), "executable_path": CHROMIUM}
    generator = c4.DefaultMarkdownGenerator(content_filter=c4.PruningContentFilter())
    config = c4.CrawlerRunConfig(
        markdown_generator=generator, cache_mode=c4.CacheMode.BYPASS, verbose=False
    )
    async with c4.AsyncWebCrawler(config=c4.BrowserConfig(verbose=False)) as crawler:
        pages = [(await crawler.arun(url, config=config)).markdown for url in urls]
    return [
        {"crawl4ai_raw": page.raw_markdown, "crawl4ai_fit": page.fit_markdown} for page in pages
    ]


def convert(env: Path, pages: list[tuple[str, str]]) -> list[Texts]:
    """Run every browserless converter, with its defaults, on each (url, html)."""
    import bs4
    import html2text
    import markdownify
    import markitdown
    import trafilatura

    sidecar = ["node", str(HERE / "sidecar.cjs"), str(env)]
    from_node = json.loads(subprocess.check_output(sidecar, input=json.dumps(pages), text=True))
    office = markitdown.MarkItDown()
    return [
        {
            "bs4": bs4.BeautifulSoup(html, "html.parser").get_text(),
            "html2text": html2text.html2text(html),
            "markdownify": markdownify.markdownify(html),
            "markitdown": office.convert_stream(
                io.BytesIO(html.encode()), file_extension=".html"
            ).markdown,
            "trafilatura": trafilatura.extract(html) or "",
            **extra,
        }
        for (_, html), extra in zip(pages, from_node, strict=True)
    ]


async def page(env: Path, urls: list[str]) -> list[Texts]:
    from playwright.async_api import async_playwright

    results, rendered, raw = [], [], []
    async with async_playwright() as playwright:
        tab = await (await playwright.chromium.launch(executable_path=CHROMIUM)).new_page()
        cdp = await tab.context.new_cdp_session(tab)
        for url in urls:
            response = await tab.goto(url)
            text, html = await tab.evaluate("document.body.innerText"), await tab.content()
            nodes = (await cdp.send("Accessibility.getFullAXTree"))["nodes"]
            spoken = [
                str(node[key].get("value", ""))
                for node in nodes
                if not node["ignored"] and node["role"]["value"] != "InlineTextBox"
                for key in ("name", "description", "value")
                if key in node
            ]
            results.append({"chrome_ax": "\n".join(filter(None, spoken)), "inner_text": text})
            rendered.append((url, html))
            raw.append((url, await response.text()))
    converted = convert(env, rendered + raw)
    for result, from_dom, from_http in zip(
        results, converted, converted[len(urls) :], strict=False
    ):
        result |= from_dom | {f"raw:{name}": text for name, text in from_http.items()}
    return results


READERS = (browser_use, page, playwright_mcp, devtools_mcp, crawl4ai)
GROUPS: dict[str, Callable[[Path, list[str]], Coroutine[None, None, list[Texts]]]] = {
    group.__name__: group for group in (*READERS, playwright_mcp_acts, browser_use_acts)
}


def run_group(env: Path, group: str, urls: list[str]) -> list[Texts]:
    """Run one group under its own venv, with a throwaway home and working directory."""
    python = env / ("bu" if group.startswith("browser_use") else "py") / "bin/python"
    with tempfile.TemporaryDirectory(dir=env, ignore_cleanup_errors=True) as home:
        subprocess.run(
            [python, HERE / "read_all.py", "--env", env, "--worker", group, *urls],
            check=True,
            cwd=home,
            env={**os.environ, **QUIET, "HOME": home},
            stdout=sys.stderr,
        )
        results: list[Texts] = json.loads(Path(home, "result.json").read_text())
        return results


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("urls", nargs="+", metavar="URL")
    parser.add_argument("--env", type=lambda path: Path(path).resolve(), default=HERE / "env")
    parser.add_argument(
        "--only", action="append", choices=GROUPS, help="run this group only (repeatable)"
    )
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--worker", choices=GROUPS, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if any(urlsplit(url).hostname != "127.0.0.1" for url in args.urls):
        parser.error("only pages served on 127.0.0.1 are accepted")
    if args.worker:
        Path("result.json").write_text(
            json.dumps(asyncio.run(GROUPS[args.worker](args.env, args.urls)))
        )
        return
    merged: dict[str, Texts] = {url: {} for url in args.urls}
    with ThreadPoolExecutor(args.jobs) as pool:
        groups = args.only or [group.__name__ for group in READERS]
        for results in pool.map(lambda group: run_group(args.env, group, args.urls), groups):
            for url, texts in zip(args.urls, results, strict=True):
                merged[url] |= texts
    print(json.dumps(merged, indent=1))


if __name__ == "__main__":
    main()
