import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../src/time/duration.ts";
import { browser, DESKTOP, PHONE } from "../support/browser.ts";
import { scratchHome } from "../support/home.ts";
import { END, homeAfterAQuarter, publishPage, SHOP_PAGE } from "../support/quarter.ts";

async function writePage(home) {
  await home.cli(["status", "--format", "html", "--details", "--output", home.path("page.html")], { at: END });
  return home.path("page.html");
}

const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
const colourOf = (page, part) => page.evaluate((part) => getComputedStyle(document.body)[part], part);
const brightness = (colour) => Number(/\d+/.exec(colour)[0]);

async function writeShopPage(home) {
  await home.cli(["maintenance", "search", "--for", "26h", "--announce", "A faster index"], { at: END });
  return publishPage(home, SHOP_PAGE, END + MINUTE);
}

test.each([
  ["of everything", writePage],
  ["for customers", writeShopPage],
])("a page %s fits a desktop and a phone, in light and dark, and asks for nothing else", async (_, write) => {
  const [file, { open }] = [await write(homeAfterAQuarter()), await browser()];
  for (const viewport of [DESKTOP, PHONE]) {
    for (const colorScheme of ["light", "dark"]) {
      const { page, requests, errors } = await open(file, { at: END, viewport, colorScheme });
      expect({ requests, errors }).toEqual({ requests: [page.url()], errors: [] });
      expect(await overflow(page)).toBe(0);
      expect((await page.locator(".bars i").first().boundingBox()).width).toBeGreaterThan(2);
      const contrast = brightness(await colourOf(page, "backgroundColor")) - brightness(await colourOf(page, "color"));
      expect(colorScheme === "light" ? contrast : -contrast).toBeGreaterThan(180);
    }
  }
});

test("the bars, plots and incidents tell the history, and days with no run are unknown", async () => {
  const { page } = await (await browser()).open(await writePage(homeAfterAQuarter()), { at: END });
  const website = page.locator("#services li", { hasText: "Website" });
  const titles = await website.locator(".bars i").evaluateAll((bars) => bars.map(({ title }) => title));
  expect(titles).toHaveLength(90);
  expect(titles.filter((title) => !title.endsWith("no incident"))).toEqual([
    "2031-01-24: failed for 10 min",
    "2031-02-19: no incident, no data for 14 h 25 min",
    "2031-02-20: no data",
    "2031-02-21: no incident, no data for 21 h 35 min",
    "2031-03-31: failed for 25 min",
  ]);
  expect(await website.innerText()).toMatch(/99\.97% uptime.*100 runs\s+median \d\d ms/s);
  expect(await page.locator(".latency .line").count()).toBe(6);
  const incidents = await page.locator("#incidents li").allInnerTexts();
  expect(incidents.map((text) => text.includes("ongoing"))).toEqual([true, true, true, ...Array(5).fill(false)]);
});

test("it warns once it is old, also in a tab that was left open", async () => {
  const [file, { open }] = [await writePage(homeAfterAQuarter()), await browser()];
  const { page } = await open(file, { at: END + MINUTE });
  expect(await page.getByRole("alert").isVisible()).toBe(false);
  await page.clock.fastForward(20 * MINUTE);
  expect(await page.getByRole("alert").innerText()).toMatch(/out of date.*21 minutes ago/s);
  const later = await open(file, { at: END + 72.5 * HOUR });
  expect(await later.page.getByRole("alert").innerText()).toContain("3 days ago");
});

test("markup in a host, a name or a message stays text", async () => {
  const [name, detail] = [`"><img src=x onerror=alert(1)>${"w".repeat(120)}`, "</p><script>alert(2)</script>&amp;"];
  const home = scratchHome(`[settings]\nhost = "</title><u>host"\n`);
  await home.cli(["beat", name, "--status", "failed", "--detail", detail], { at: END });
  await home.cli(["run"], { at: END });
  const { page, errors } = await (await browser()).open(await writePage(home), { at: END, viewport: PHONE });
  expect(await page.title()).toContain("</title><u>host");
  for (const section of ["#services", "#incidents"]) {
    expect(await page.locator(`${section} h3`).first().textContent()).toBe(name);
    expect(await page.locator(`${section} .message`).first().textContent()).toBe(detail);
  }
  expect(await page.locator("img, u, main script").count()).toBe(0);
  expect(errors).toEqual([]);
  expect(await overflow(page)).toBe(0);
});
