// Which readers hand the notice to a model: npx tsx bench/site/reach.ts FOLDER

import { startHedgerow, startSite, TAG } from "../../tests/harness/server.ts";
import { hasNotice, inHead, median, readAll, savedPages } from "../shared.ts";

const [site, demo] = await Promise.all([startSite(), startHedgerow(["demo"])]);
const article = `${demo.origin}/article.html`;
const pages = savedPages(process.argv[2]).map(([name, html]) => ({
  name,
  url: site.add(inHead(html, TAG)),
}));
const outputs = await readAll([article, ...pages.map(({ url }) => url)]).finally(() => {
  site.close();
  return demo.close();
});

const reached = (url: string, reader: string): boolean => hasNotice(outputs[url]?.[reader]);
const readers = Object.keys(outputs[article] ?? {}).filter((reader) => !reader.startsWith("raw:"));
const reach = (url: string): number => readers.filter((reader) => reached(url, reader)).length;

console.table(
  readers.map((reader) => ({
    reader,
    demo: reached(article, reader),
    pages: pages.filter(({ url }) => reached(url, reader)).length,
  })),
);
console.table(pages.map(({ name, url }) => ({ name, readers: reach(url) })));
console.log(
  `Of ${readers.length} readers: ${reach(article)} on the demo article, a median of ${median(pages.map(({ url }) => reach(url)))} on ${pages.length} pages`,
);
