import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";

export const DESKTOP = { width: 1000, height: 800 };
export const PHONE = { width: 360, height: 740 };

/** Debian's Chromium, headless, for the length of the test. `open` shows a file at the time `at`. */
export async function browser() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  // No name resolves, so that neither a page nor the browser itself can reach another host.
  const chrome = await chromium.launch({
    executablePath,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  onTestFinished(() => chrome.close());

  async function open(file, { at, ...options }) {
    const page = await chrome.newPage({ viewport: DESKTOP, ...options });
    const [requests, errors] = [[], []];
    page.on("request", (request) => requests.push(request.url()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => errors.push(message.text()));
    await page.clock.install({ time: at });
    await page.goto(pathToFileURL(file).href);
    return { page, requests, errors };
  }
  return { open };
}
