import { type AgentClient, runAgent } from "../../agents/agent-client.ts";
import { pingDeadman } from "../../channels/deadman.ts";
import { deliver } from "../../channels/deliver.ts";
import type { Paths } from "../../config/load.ts";
import type { Check } from "../../config/model.ts";
import { cooldownOf } from "../../core/model/config.ts";
import type { Evidence } from "../../core/model/result.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import { privatePath } from "../../store/folder.ts";
import { listHostReports, readHostReports, writeHubDeadline } from "../../store/host-reports.ts";
import type { Store } from "../../store/store.ts";
import { now, stopwatch } from "../../system/clock.ts";
import { describeOutput } from "../../system/command.ts";
import { withDeadline } from "../../system/deadline.ts";
import { describeFileError } from "../../system/files.ts";
import { isAlive, ownIdentity } from "../../system/identity.ts";
import { hasAnswered } from "../../system/network-errors.ts";
import { type Pool, pool, whenIdle } from "../../system/pool.ts";
import { onStop } from "../../system/process-group.ts";
import { trustOf } from "../../system/trust.ts";
import { SECOND } from "../../time/duration.ts";
import { excerpter } from "../store-access/clean.ts";
import { type Storage, scratchCopyOf, storageAt } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { poolSize } from "./pools.ts";
import { inverted, needsProof, proofOfError, withProof } from "./proof.ts";
import { publish } from "./publish.ts";
import { toFailure } from "./run-check.ts";
import { takeInbox } from "./take-inbox.ts";
import type { Probed, World } from "./world.ts";

/** Reminders, escalations and `on_fail` wait for a poll, so it must be short. */
const POLL_TIMEOUT = 5 * SECOND;

/** `print` is the console channel. */
export function realWorld(paths: Paths, print: (text: string) => void = () => {}): World {
  const pools = new Map<string, Pool>();
  return {
    ...storageAt(paths),
    identity: ownIdentity,
    isAlive,
    onStop,
    probe(snapshot, claimed, agent) {
      const name = claimed.check.type.pool;
      const limited = pools.get(name) ?? pool(poolSize(snapshot.config, name), whenIdle);
      pools.set(name, limited);
      // The probe itself meets the same error again, and reports it.
      claimed.check.type.prepare?.(claimed.check.keys, trustOf(claimed.check, snapshot.config)).catch(() => {});
      return limited(() => probe(snapshot, claimed, agent));
    },
    send: (config, channel, message) =>
      deliver(channel, message, {
        settings: config,
        env: config.env,
        trust: trustOf(channel, config),
        excerpt: excerpter(config),
        print,
      }),
    poll: (config, channel, asking) =>
      withDeadline(Math.min(channel.timeout, POLL_TIMEOUT), async (signal) => {
        const { env } = config;
        const context = { settings: config, env, trust: trustOf(channel, config), excerpt: excerpter(config), signal };
        return (await channel.type.replies?.poll(channel.keys, asking, context)) ?? { items: [] };
      }),
    act: { callAgent: runAgent, runAction: async (order) => (await import("../../system/action.ts")).runAction(order) },
    takeInbox: (config, trouble) => takeInbox(paths.dir, config, trouble),
    hub: {
      readReports({ faults, refusals }) {
        try {
          return readHostReports(paths.dir, listHostReports(paths.dir), refusals);
        } catch (error) {
          faults.add(`cannot list the reports of hosts: ${describeFileError(error)}`);
          return [];
        }
      },
      promiseRun: (deadline) => writeHubDeadline(paths.dir, deadline),
    },
    async postReport(config, url, report) {
      const context = { env: config.env, trust: { common: config.trust }, excerpt: excerpter(config) };
      await (await import("../../channels/hub.ts")).postReport(url, report, context);
    },
    publish,
    pingDeadman: (config, url, ping) =>
      pingDeadman(url, ping, { env: config.env, trust: { common: config.trust }, excerpt: excerpter(config) }),
  };
}

/** It probes for real. Every channel seems to accept, and nothing is stored. What could not be written still cannot. */
export function dryWorld(paths: Paths): World {
  const real = realWorld(paths);
  return {
    ...real,
    store: dryStore(real),
    send: async (_config, _channel, { notices }) => ({ accepted: notices }),
    poll: undefined,
    act: undefined,
    takeInbox: undefined,
    hub: real.hub && { readReports: real.hub.readReports },
    postReport: undefined,
    async publish({ state }, failedWrites) {
      if (state.unwritten) failedWrites.add(state.unwritten);
    },
    async pingDeadman() {},
  };
}

/** Where runs have taken to a fallback, a dry run does too. Or it would announce that all is in order again. */
function dryStore(real: Storage): Store {
  const { store } = scratchCopyOf(real);
  if (!real.store.fallback?.peekState()) return store;
  const lock = (): never => {
    throw new Error("the last run could not, and a dry run does not try");
  };
  return { ...store, lock, fallback: { ...store, handOver() {} } };
}

export async function probe(
  { config, dir }: StoreSnapshot,
  { check, before }: ClaimedCheck<Check>,
  agent?: AgentClient,
  at = now(),
): Promise<Probed> {
  const { zone, workspace, workspaceIsSet, env } = config;
  const elapsed = stopwatch();
  let seen: (() => Evidence) | undefined;
  let wasReached = false;
  const result = await withDeadline(check.timeout, (signal, waitingFor) =>
    check.type.probe(check.keys, {
      now: at,
      zone,
      workspace,
      workspaceIsSet,
      stateDir: privatePath(dir),
      env,
      trust: trustOf(check, config),
      signal,
      waitingFor,
      timeout: check.timeout,
      cooldown: cooldownOf(check.policy),
      memo: before.memo,
      valueIsWatched:
        check.trigger !== undefined ||
        check.isContext === true ||
        (!!check.agent && !!check.type.makesNews?.(check.keys)),
      excerpt: excerpter(config),
      watch(evidence) {
        seen = evidence;
      },
      reached() {
        wasReached = true;
      },
      agent,
    }),
  ).catch((error) => {
    wasReached ||= check.type.pool === "network" && hasAnswered(error);
    const failure = toFailure(error, needsProof(check) ? proofOfError(check, error) : undefined);
    const evidence = seen?.();
    const words = describeOutput({ stdout: "", stderr: "", ...evidence }, excerpter(config));
    return words ? { ...failure, message: `${failure.message}: ${words}`, evidence } : failure;
  });
  const proven = withProof(config, check, result);
  return { result: check.isInverted ? inverted(proven, wasReached) : proven, duration: elapsed() };
}
