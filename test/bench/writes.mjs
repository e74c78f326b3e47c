// What a run writes to the disk, which is what wears an SD card out.
import { readFileSync, statSync } from "node:fs";
import { fileChecks, heading, median, report, scratch } from "./measure.mjs";

/** Linux counts each page that is made dirty, and adds a child's count to its parent's when it ends. */
const kilobytesWritten = () => Number(/^write_bytes: (\d+)/m.exec(readFileSync("/proc/self/io", "utf8"))[1]) / 1024;

/** What the records alone cost. The blocks of inodes and folders in it depend much on the file system. */
const FLOOR = `for (let check = 0; check < 100; check++) {
  fs.writeFileSync(".heartbeats/.state/floor", "{}");
  fs.renameSync(".heartbeats/.state/floor", \`.heartbeats/file-\${check}.json\`);
}`;

export function benchWrites() {
  const { home, command, heartbeat, node } = scratch(fileChecks(100));
  const sync = command("sync", ["-f", home]);
  const measure = (run) => {
    sync();
    const before = kilobytesWritten();
    run();
    return kilobytesWritten() - before;
  };
  /** The runs up to the next that files the history by service, which costs more than the others. */
  const cycle = () => {
    const runs = [];
    do runs.push(measure(heartbeat(["run", "--force", "--strict"])));
    while (statSync(`${home}/.heartbeats/.state/runs.jsonl`).size > 0);
    return runs;
  };
  // The first makes each service's own file.
  cycle();
  const runs = cycle();
  if (runs[0] === 0) throw new Error("The temporary folder is on no disk. Set TMPDIR to one that is.");
  heading("Blocks written by a run of 100 checks");
  report(`all due, the mean of ${runs.length} runs`, runs.reduce((sum, each) => sum + each) / runs.length, 600, "KB");
  report("none due", measure(heartbeat(["run"])), undefined, "KB");
  report(
    "a script that only writes the records",
    median([1, 2, 3, 4, 5].map(() => measure(node(["-e", FLOOR])))),
    undefined,
    "KB",
  );
}
