"""One driver fills in a form, in a headed Chromium with `navigator.webdriver` hidden.

    python drive.py DRIVER URL

Each clicks `#topic`, types, and clicks the form's button, in the way that its own docs show.
"""

import asyncio
import importlib
import os
import shutil
import sys
from pathlib import Path

CHROMIUM = str(Path(__file__).resolve().parents[1] / "readers/chromium-local")
HIDDEN = "--disable-blink-features=AutomationControlled"
FIELD, BUTTON, TEXT = "#topic", "form button", "Laying Hazel"
# Time for the last beacon.
LINGER = 2

os.environ.update(
    ANONYMIZED_TELEMETRY="false",
    BROWSER_USE_CLOUD_SYNC="false",
    BROWSER_USE_VERSION_CHECK="false",
    SE_AVOID_STATS="true",
    SE_OFFLINE="true",
)


async def playwright(url: str, package: str = "playwright") -> None:
    async with importlib.import_module(f"{package}.async_api").async_playwright() as driver:
        browser = await driver.chromium.launch(
            executable_path=CHROMIUM,
            headless=False,
            args=[HIDDEN],
            ignore_default_args=["--enable-automation"],
        )
        page = await browser.new_page(no_viewport=True)
        await page.goto(url)
        await page.fill(FIELD, TEXT)
        await page.click(BUTTON)
        await asyncio.sleep(LINGER)
        await browser.close()


async def patchright(url: str) -> None:
    await playwright(url, "patchright")


async def browser_use(url: str) -> None:
    from browser_use import BrowserSession, Tools
    from browser_use.browser.watchdogs.aboutblank_watchdog import AboutBlankWatchdog

    # Its about:blank screensaver loads a remote logo and has no off switch.
    AboutBlankWatchdog._show_dvd_screensaver_loading_animation_cdp = lambda *_, **__: asyncio.sleep(
        0
    )
    session = BrowserSession(
        executable_path=CHROMIUM,
        headless=False,
        args=[HIDDEN],
        chromium_sandbox=False,
        enable_default_extensions=False,
        user_data_dir=None,
    )
    await session.start()
    try:
        await session.navigate_to(url)
        elements = (await session.get_browser_state_summary()).dom_state.selector_map
        index = {element.tag_name: number for number, element in elements.items()}
        await Tools().input(index=index["input"], text=TEXT, browser_session=session)
        await Tools().click(index=index["button"], browser_session=session)
        await asyncio.sleep(LINGER)
    finally:
        await session.kill()


async def selenium(url: str) -> None:
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    options.add_argument(HIDDEN)
    options.add_experimental_option("excludeSwitches", ["enable-automation"])
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as driver:
        driver.get(url)
        driver.find_element("css selector", FIELD).send_keys(TEXT)
        driver.find_element("css selector", BUTTON).click()
        await asyncio.sleep(LINGER)


async def zendriver(url: str, click: str = "click") -> None:
    import zendriver

    browser = await zendriver.start(
        browser_executable_path=CHROMIUM,
        headless=False,
        sandbox=False,
        browser_connection_max_tries=120,
    )
    try:
        page = await browser.get(url)
        field, button = await page.select(FIELD), await page.select(BUTTON)
        await getattr(field, click)()
        await field.send_keys(TEXT)
        await getattr(button, click)()
        await asyncio.sleep(LINGER)
    finally:
        # Its own `stop` can hang on the connection that it has just closed.
        browser._process.terminate()
        if sys.exc_info()[0] is None:
            os._exit(0)


async def zendriver_mouse(url: str) -> None:
    await zendriver(url, "mouse_click")


async def pydoll(url: str, humanize: bool = False) -> None:
    from pydoll.browser import Chrome
    from pydoll.browser.options import ChromiumOptions

    options = ChromiumOptions()
    options.binary_location = CHROMIUM
    options.start_timeout = 60
    options.add_argument(HIDDEN)
    async with Chrome(options=options) as browser:
        tab = await browser.start()
        await tab.go_to(url)
        await (await tab.query(FIELD)).type_text(TEXT, humanize=humanize)
        await (await tab.query(BUTTON)).click(humanize=humanize)
        await asyncio.sleep(LINGER)


async def pydoll_humanized(url: str) -> None:
    await pydoll(url, humanize=True)


if __name__ == "__main__":
    asyncio.run(globals()[sys.argv[1]](sys.argv[2]))
