/** What stands between the tick and its world: names are translated, secrets come in, and old faults are put back. */
import type { Run } from "./history.ts";
import { idOf, PASSWORD, type Setup, STRANGE } from "./setup.ts";

/** Makes a sound heartbeat behave as a faulty one did. */
export interface OldFault {
  /** The config that heartbeat acts on, given the one that the user wrote. */
  setup?(setup: Setup): Setup;
  /** The parts of a run's world to replace. */
  world?(world, run: Run, host): object;
}

const MOST_TRANSACTIONS = 200;
const LEAK = `login with ${PASSWORD} refused: ${[`mysql -p${STRANGE}`, `/?token=${STRANGE}`, `Bearer ${STRANGE}`].join(" ")}`;

export function outside(world, run: Run) {
  let loads = 0;
  return {
    ...world,
    loadConfig(previous) {
      if (++loads > MOST_TRANSACTIONS) throw new Error("the run does not come to an end");
      return world.loadConfig(previous);
    },
    async probe(snapshot, claimed, ...rest) {
      const check = { ...claimed.check, id: idOf(claimed.check.name) };
      const { result, ...more } = await world.probe(snapshot, { ...claimed, check }, ...rest);
      return {
        ...more,
        result: result.status === "ok" ? result : { ...result, message: `${result.message}: ${LEAK}` },
      };
    },
    send: (config, channel, message) => world.send(config, { ...channel, name: idOf(channel.name) }, message),
    act: {
      ...world.act,
      runAction: async (order) => ({ ...(await world.act.runAction(order)), stderr: LEAK }),
      callAgent(call, ...rest) {
        run.disclosed.push(call.prompt);
        return world.act.callAgent(call, ...rest);
      },
    },
    pingDeadman(config, url, ping) {
      run.disclosed.push(JSON.stringify(ping));
      return world.pingDeadman(config, url, ping);
    },
  };
}
