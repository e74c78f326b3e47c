// The other end of bun.ts.
import { CALLS } from "./calls.ts";

process.on("disconnect", () => process.exit());
process.on("message", async ({ id, name, args }) => {
  try {
    process.send({ id, result: await CALLS[name](...args) });
  } catch (error) {
    process.send({ id, error: error.message });
  }
});
