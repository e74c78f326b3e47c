// Takes and releases the lock until it is killed. It prints "." for each turn, and "!" if it was not alone in one.
import { readFileSync, writeFileSync, writeSync } from "node:fs";
import { takeLock } from "../../src/store/lock.ts";
import { pause } from "../../src/system/clock.ts";

const dir = process.argv[2];
for (;;) {
  const unlock = takeLock(dir);
  writeFileSync(`${dir}/holder`, `${process.pid}`);
  pause(2);
  writeSync(1, readFileSync(`${dir}/holder`, "utf8") === `${process.pid}` ? "." : "!");
  unlock();
  pause(1);
}
