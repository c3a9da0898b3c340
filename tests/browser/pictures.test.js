// The files that `draw` writes, in the programs that read them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { folderWith, launchBrowser, newPage, nimply } from "./support.js";

const HOSTILE = String.raw`<script>&amp; 100% \input{x}$_^~#`;
const LABELS = String.raw`
game shady {
  state n = 0
  move go(k in 1..2) when n == 0 with name: ["שלום עולם", "<script>&amp; 100% \\input{x}$_^~#"][k - 1] { n = k }
  utility: n
}
for format in ["svg", "html", "dot", "tex"] { draw(solve(shady, alphabeta), f"shady.{format}") }
`;
const GALLERY = readFileSync(new URL("../../examples/pictures.game", import.meta.url), "utf8");

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

function drawn(t, source, ...flags) {
  const folder = folderWith(t, source);
  nimply(folder, "run", "main.game", ...flags);
  const files = (extension) => readdirSync(folder).filter((name) => name.endsWith(extension));
  const run = (program, ...words) => execFileSync(program, words, { cwd: folder, encoding: "utf8" });
  return { folder, files, run, url: (name) => pathToFileURL(join(folder, name)).href };
}

test("a page steps by button and by key, and asks for nothing else", async (t) => {
  const { url } = drawn(t, 'tree t = A: [B: [3, 5], C: [2, 9]]\ndraw(solve(t, alphabeta), "t.html")');
  const page = await newPage(t, browser);
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(url("t.html"));
  const showing = () => page.locator("svg text:not([display=none])").allTextContents();
  const atStart = await showing();
  assert.deepEqual(atStart.toSorted(), ["2", "3", "5", "9", "A", "B", "C"]);

  await page.getByRole("button", { name: "Next" }).click();
  assert.ok((await showing()).includes("α = -∞"));
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await showing(), atStart);
  await page.keyboard.press("End");
  assert.ok((await showing()).includes("α cut"));
  assert.deepEqual(requests, [url("t.html")]);
});

test("a label stays text in a browser, in Graphviz and in TeX", async (t) => {
  const { url, run } = drawn(t, LABELS);
  const page = await newPage(t, browser);
  for (const [name, scripts] of [["shady.svg", 0], ["shady.html", 1]]) {
    await page.goto(url(name));
    assert.ok((await page.locator("text").allTextContents()).includes(HOSTILE));
    assert.equal(await page.locator("script").count(), scripts);
  }
  assert.ok(run("dot", "-Tjson", "shady.dot").includes(`"text": ${JSON.stringify(HOSTILE)}`));
  run("pdflatex", "-halt-on-error", "-no-shell-escape", "shady.tex");
  assert.ok(run("pdftotext", "shady.pdf", "-").replace(/\s/g, "").includes(HOSTILE.replace(/\s/g, "")));
});

test("in every picture of the example, no text covers another or leaves the page", async (t) => {
  const { files, url } = drawn(t, GALLERY + LABELS);
  const page = await newPage(t, browser);
  assert.ok(files(".svg").length >= 10);
  for (const name of files(".svg")) {
    await page.goto(url(name));
    const faults = await page.evaluate(() => {
      const view = document.documentElement.viewBox.baseVal;
      // A text's box includes the space between lines, which is not ink.
      const texts = [...document.querySelectorAll("text")].map((text) => {
        const { x, y, width, height } = text.getBBox();
        return { text: text.textContent, left: x, right: x + width, top: y + height / 6, bottom: y + (5 * height) / 6 };
      });
      const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      const isOut = (a) => a.left < view.x || a.right > view.x + view.width || a.bottom > view.y + view.height;
      return texts.filter((a) => isOut(a) || texts.some((b) => meet(a, b))).map(({ text }) => text);
    });
    assert.deepEqual(faults, [], name);
  }
});

test("every picture of the example compiles as TeX, alone and inside an exam sheet", (t) => {
  const { folder, files, run } = drawn(t, GALLERY, "--set", 'format="tex"');
  const pictures = files(".tex");
  assert.ok(pictures.length >= 10);
  const inputs = pictures.map((name) => `\\input{${name}}\\newpage`).join("\n");
  writeFileSync(join(folder, "sheet.tex"), `\\documentclass{article}\\usepackage{tikz}\\begin{document}${inputs}\\end{document}`);
  assert.match(run("pdflatex", "-halt-on-error", pictures[0]), /\(1 page/);
  const log = run("pdflatex", "-halt-on-error", "sheet.tex");
  assert.doesNotMatch(log, /needs lualatex/);
});
