// As `drive.py`, for Puppeteer: NODE_PATH=DIR/node/node_modules node puppeteer.cjs URL

const { join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const puppeteer = require("puppeteer-core");

(async () => {
  const browser = await puppeteer.launch({
    executablePath: join(__dirname, "../readers/chromium-local"),
    headless: false,
    defaultViewport: null,
    args: ["--disable-blink-features=AutomationControlled"],
    ignoreDefaultArgs: ["--enable-automation"],
  });
  const page = await browser.newPage();
  await page.goto(process.argv[2]);
  await page.type("#topic", "Laying Hazel");
  await page.click("form button");
  await sleep(2000);
  await browser.close();
})();
