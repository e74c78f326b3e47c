// The most work that a week can hold for 50 checks: each is due on every tick.
import { heading, race, repeat, report, scratch } from "./measure.mjs";

export function benchSimulate() {
  const check = (index) => `[[checks]]\nname = "c${index}"\ntype = "shell-command"\ncommand = "true"\nevery = "1m"`;
  const { heartbeat } = scratch(`[settings]\nquiet_hours = "22:00-07:00"\n${repeat(50, check)}`);
  const outages = ["--fail", "c1@03:00+2d", "--degrade", "c2@12:00+5h", "--fail", "c3@23:00+1h"];
  const times = race(3, { week: heartbeat(["simulate", "--for", "7d", ...outages]) });
  heading("simulate: a week of one-minute ticks, with 50 checks due on each", times);
  report("a week", times.week / 1000, 10, "s");
}
