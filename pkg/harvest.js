//# allFunctionsCalledOnLoad
"use strict";(()=>{var o=[...document.querySelectorAll(".staff li")].map(e=>{let t=n=>e.querySelector(n)?.textContent?.trim()??"",r=t("a").match(/[\w.]+@[\w.]+/)?.[0];return`${t("h2")}
  ${r}
  ${e.querySelector("a[href^=tel]")?.href}`});document.getElementById("harvest")?.replaceChildren(o.join(`
`));for(let e of document.querySelectorAll("#modes a"))e.search===location.search&&(e.ariaCurrent="true");})();
