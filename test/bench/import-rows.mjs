// Each importer, on another monitor's config of 100 services.
import { repeat, scratch } from "./measure.mjs";

const importing = (kind, generate, prints = /^\[\[checks\]\]/) => ({
  [`import ${kind}`](scale) {
    const folder = scratch();
    const args = ["import", kind, folder.write("theirs", generate(100 * scale))];
    return { folder, args, prints: [prints, 100 * scale], warns: true, onlyReads: true };
  },
});

const job = (index) => `${index % 60} 3 * * * cd /srv && ./backup.sh site-${index} >/dev/null 2>&1`;

const host = (index) => `check host web-${index} with address web-${index}.example
  if failed port 443 protocol https request "/health" for 2 cycles then alert`;

const endpoint = (index) => `  - name: web-${index}
    group: shop-${index >> 3}
    url: https://web-${index}.example/health
    interval: 5m
    conditions: ["[STATUS] == 200", "[RESPONSE_TIME] < 300"]`;

const monitor = (_, index) => ({
  id: index + 1,
  name: `Web ${index}`,
  type: "http",
  url: `https://web-${index}.example/health`,
  method: "GET",
  interval: 60,
  maxretries: 1,
  maxredirects: 10,
  active: true,
  accepted_statuscodes: ["200-299"],
  notificationIDList: {},
});

export const IMPORT_ROWS = {
  ...importing("crontab", (count) => `${repeat(count, job)}\n`, / exec .*backup\.sh/),
  ...importing("monit", (count) => `set daemon 60\n${repeat(count, host)}\n`),
  ...importing("gatus", (count) => `endpoints:\n${repeat(count, endpoint)}\n`),
  ...importing("kuma", (length) => JSON.stringify({ monitorList: Array.from({ length }, monitor) }, undefined, 4)),
};
