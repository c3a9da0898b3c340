// Starts the built nimply in a temporary folder, and headless Chromium.
// NIMPLY names another binary, and CHROMIUM a browser that is not on PATH.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = process.env.NIMPLY ?? resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/nimply");
/** Only a guard against a hang: no test measures speed. */
const PATIENCE_MS = 60_000;
/** How to stop each lab. One that still runs may write a draft into a folder that is being removed. */
const running = new Set();

export function launchBrowser() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("these tests need Chromium on PATH, or its path in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A folder that holds `main.game`, and is removed after the test. Its parent is temporary too. */
export function folderWith(test, source) {
  const parent = mkdtempSync(join(tmpdir(), "nimply-"));
  test.after(async () => {
    await Promise.all([...running].map((stop) => stop()));
    rmSync(parent, { recursive: true });
  });
  const folder = join(parent, "work");
  mkdirSync(folder);
  writeFileSync(join(folder, "main.game"), source);
  return folder;
}

export function nimply(folder, ...words) {
  return execFileSync(binary, words, { cwd: folder, encoding: "utf8", timeout: PATIENCE_MS });
}

/** A fresh page of a browser or of one of its contexts, which fails the test if its script throws. */
export async function newPage(test, browser, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1500, height: 950 }, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  test.after(async () => {
    await page.close();
    if (errors.length) throw errors[0];
  });
  return page;
}

/** Runs `nimply lab` in `folder` until it is stopped or the test ends. Its history and drafts lie beside the folder. */
export async function startLab(test, folder, words, history = join(folder, "../history")) {
  const env = { ...process.env, NIMPLY_HISTORY: history };
  const server = spawn(binary, ["lab", ...words], { cwd: folder, env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  const stop = () => (server.kill(), exited);
  running.add(stop);
  test.after(stop);
  const [line] = await once(createInterface(server.stdout), "line", { signal: AbortSignal.timeout(PATIENCE_MS) });
  return { address: line.match(/http:\S+/)[0], stop };
}
