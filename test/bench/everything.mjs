// Every command, call, check type and importer, on a usual input and on one ten times as large.
import { readFileSync } from "node:fs";
import { CHECK_ROWS } from "./check-rows.mjs";
import { COMMAND_ROWS } from "./command-rows.mjs";
import { IMPORT_ROWS } from "./import-rows.mjs";
import { heading, median, reportScaling, scratch, timed } from "./measure.mjs";
import { withStandIns } from "./stand-ins.mjs";

const ROWS = { ...COMMAND_ROWS, ...CHECK_ROWS, ...IMPORT_ROWS };
const ROUNDS = 3;
const TARGET = { reading: 3, growth: 10 };

/**
 * A row is a function of the scale and the stand-in servers. It gives the `folder` and the `args`, and what the output
 * must hold: `prints` is a pattern, or a pattern and its count. It may give `exit`, `input`, `env`, `warns`, a file that it `writes`, a `before`
 * that is not timed, and `onlyReads`, which sets a target.
 */
export function benchEverything(picked = "") {
  const names = Object.keys(ROWS).filter((name) => new RegExp(picked).test(name));
  if (names.length === 0) throw new Error(`no row matches "${picked}". The rows: ${Object.keys(ROWS).join(", ")}`);
  const node = scratch().node(["-e", "0"]);
  return withStandIns((servers) => {
    for (const name of names) {
      try {
        const [usual, large] = [1, 10].map((scale) => ROWS[name](scale, servers));
        const rounds = Array.from({ length: ROUNDS }, () => [timed(node), timeRow(usual), timeRow(large)]);
        const [bare, small, big] = [0, 1, 2].map((index) => median(rounds.map((round) => round[index])));
        heading(name, { node: bare, usual: small, "ten times": big });
        reportScaling(small / bare, usual.onlyReads ? TARGET.reading : undefined, big / small, TARGET.growth);
      } catch (error) {
        console.error(`${name} failed: ${error.message.slice(0, 1000)}`);
        process.exitCode = 1;
      }
    }
  });
}

/** A call that gave up early would look fast. */
function timeRow({ folder, args, before, prints, writes, ...options }) {
  before?.();
  let stdout;
  const time = timed(() => {
    stdout = folder.heartbeat(args, options)();
  });
  if (writes) stdout += readFileSync(`${folder.home}/${writes}`, "utf8");
  const [pattern, count] = [prints].flat();
  const found = stdout.match(new RegExp(pattern, "gm"))?.length ?? 0;
  if (count === undefined ? found === 0 : found !== count)
    throw new Error(`expected ${count ?? "some"} of ${pattern}, and found ${found} in: ${stdout}`);
  return time;
}
