/** What a page would usually fetch: its style, its script and its icon. */
import type { Health } from "../core/report/health.ts";
import { html } from "./html.ts";

const COLOURS = { ok: "#2da66a", degraded: "#e8a317", failed: "#e0443e", maintenance: "#3b82f6", unknown: "#8b949e" };

export function iconOf(health: Health): string {
  const dot = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r=".8" fill="${COLOURS[health]}"/></svg>`;
  return `data:image/svg+xml,${encodeURIComponent(dot)}`;
}

/** A page that has stopped being written cannot say so itself. Only the reader's clock can. */
export const AGE_SCRIPT = html`<script>
  function checkAge() {
    const { written, freshFor } = document.body.dataset;
    const age = Date.now() - written;
    const [unit, size] = [["day", 864e5], ["hour", 36e5]].find(([, size]) => age >= 2 * size) || ["minute", 6e4];
    document.getElementById("age").textContent = Math.floor(age / size) + " " + unit + "s ago";
    document.getElementById("old").hidden = age <= freshFor;
  }
  checkAge();
  setInterval(checkAge, 10000);
</script>`;

/** Bars differ in height as well as in colour, for those who cannot tell red from green. */
export const STYLE = html`<style>
  :root {
    color-scheme: light dark;
    --page: #f6f7f9; --card: #fff; --rule: #e3e6ea; --text: #1b2129; --faint: #5d6774; --blank: #d9dde3; --plot: #4c7fd6;
    --ok: #17734a; --degraded: #875800; --failed: #bd2923; --maintenance: #1d5bc4;
  }
  @media (prefers-color-scheme: dark) {
    :root {
      --page: #0e1116; --card: #161b22; --rule: #29303a; --text: #e6eaf0; --faint: #97a1ae; --blank: #353d48; --plot: #6fa0f5;
      --ok: #56d095; --degraded: #f2bd4e; --failed: #ff847e; --maintenance: #82b1ff;
    }
  }
  .ok { --fill: ${COLOURS.ok}; --ink: var(--ok); --height: 62%; }
  .degraded { --fill: ${COLOURS.degraded}; --ink: var(--degraded); --height: 81%; }
  .failed { --fill: ${COLOURS.failed}; --ink: var(--failed); --height: 100%; }
  .maintenance, .planned { --fill: ${COLOURS.maintenance}; --ink: var(--maintenance); }
  .resolved { --fill: ${COLOURS.unknown}; --ink: var(--faint); }
  .unknown, #old:not([hidden]) + #verdict { --fill: var(--blank); --ink: var(--faint); --height: 62%; }

  * { box-sizing: border-box; margin: 0; padding: 0; }
  [hidden] { display: none !important; }
  body { background: var(--page); color: var(--text); font: 15px/1.45 Inter, system-ui, sans-serif; }
  main { max-width: 940px; margin: auto; padding: 36px 20px; overflow-wrap: anywhere; }
  h1 { font-size: 24px; letter-spacing: -.02em; }
  h2 { font-size: 17px; }
  h3 { font-size: 15px; unicode-bidi: isolate; }
  h1, h2, h3, b, strong { font-weight: 600; }
  header, .title, .banner, .head { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 10px; }
  header, .title, .banner { justify-content: space-between; }
  header p, .title p, small, footer { color: var(--faint); font-size: 13px; }
  .title { margin: 30px 0 10px; }
  footer { margin-top: 24px; text-align: center; }

  .banner, .state { background: color-mix(in srgb, var(--fill) 12%, var(--card)); color: var(--ink); }
  .banner { margin-top: 16px; padding: 16px 20px; border: 1px solid color-mix(in srgb, var(--fill) 45%, var(--card)); border-radius: 10px; }
  .banner strong { font-size: 18px; }
  .state { padding: 1px 9px; border-radius: 10px; font-size: 12.5px; font-weight: 600; white-space: nowrap; }
  .planned { background: none; box-shadow: inset 0 0 0 1px color-mix(in srgb, var(--fill) 45%, var(--card)); }
  #announcement { margin-top: 12px; padding: 14px 20px; background: var(--card); border: 1px solid var(--rule); border-radius: 10px; }
  #announcement h2 { color: var(--faint); font-size: 13px; }
  #announcement p + p { margin-top: 6px; }
  .key { display: flex; gap: 14px; }
  .key i { display: inline-block; width: 9px; height: 9px; margin-right: 5px; border-radius: 2px; background: var(--fill); }

  ul { list-style: none; background: var(--card); border: 1px solid var(--rule); border-radius: 10px; }
  li { padding: 13px 20px; }
  li + li { border-top: 1px solid var(--rule); }
  .when { margin-left: auto; }
  time { white-space: nowrap; }
  .message { margin-top: 4px; color: var(--faint); font-size: 13.5px; }

  .charts { display: grid; grid-template-columns: minmax(0, 1fr) 216px; gap: 10px 28px; margin-top: 6px; }
  figcaption { display: flex; justify-content: space-between; margin-top: 5px; color: var(--faint); font-size: 12px; }
  figcaption b { color: var(--text); font-weight: 500; }
  .bars { display: flex; align-items: flex-end; gap: 2px; height: 32px; }
  .bars i { flex: 1; height: var(--height); border-radius: 1.5px; background: linear-gradient(0deg, var(--fill) var(--known, 100%), var(--blank) 0); }
  .bars i:hover { opacity: .6; }
  svg { display: block; width: 100%; height: 32px; overflow: visible; }
  path { vector-effect: non-scaling-stroke; stroke-linecap: round; stroke-linejoin: round; }
  .area { fill: var(--plot); opacity: .12; }
  .line { fill: none; stroke: var(--plot); stroke-width: 1.25; }
  .dot { stroke: var(--faint); stroke-width: 4; }

  @media (max-width: 760px) {
    main { padding: 22px 12px; }
    li, .banner, #announcement { padding: 13px 14px; }
    .charts { grid-template-columns: minmax(0, 1fr); }
    .bars { gap: 1px; height: 28px; }
    .bars i { border-radius: 1px; }
    svg { height: 24px; }
    .when { width: 100%; }
  }
</style>`;
