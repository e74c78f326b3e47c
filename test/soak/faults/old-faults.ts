/**
 * Faults that heartbeat once had, or easily could, with the breach that must then show. Each is put back from outside:
 * heartbeat gets another config than the user wrote, or a world that changes what passes through it.
 */
import { HOUR } from "../../../src/time/duration.ts";
import type { OldFault } from "./boundary.ts";
import type { Scenario } from "./events.ts";
import { had } from "./history.ts";
import { STORIES } from "./old-fault-stories.ts";
import { idOf, PASSWORD } from "./setup.ts";

const inServices = (change): OldFault => ({
  setup: (setup) => ({ ...setup, services: setup.services.map((one) => ({ ...one, ...change(one) })) }),
});

const inChannels = (change): OldFault => ({
  setup: (setup) => ({ ...setup, channels: setup.channels.map((one) => ({ ...one, ...change(one) })) }),
});

/** `change` gives the notices that are sent in the place of one. heartbeat takes its own for sent. */
const inNotices = (change): OldFault => ({
  world: (world, run, host) => ({
    async send(config, channel, message) {
      const notices = message.notices.flatMap((notice) => change(notice, { channel, run, host }));
      const result = notices.length > 0 ? await world.send(config, channel, { ...message, notices }) : {};
      return { ...result, accepted: result.error ? [] : message.notices };
    },
  }),
});

/** In the runs for which `when` holds, `change` is made to each service as the state is first opened. */
const inState = (when, change): OldFault => ({
  world({ store }, run) {
    let isFirst = true;
    function openState() {
      const state = store.openState();
      for (const service of state?.services.values() ?? [])
        if (isFirst && when(run, idOf(service.name))) change(service);
      isFirst = false;
      return state;
    }
    return { store: { ...store, openState } };
  },
});

function forgetPast(disk, isLost) {
  disk.log = disk.log.map((journal) => ({ ...journal, events: journal.events.filter((event) => !isLost(event)) }));
}

const isSpan = ({ kind }) => kind === "span";
const isAbsent = ({ setup }, id) => setup.services.some((one) => one.id === id && one.removed);
const isInThePast = ({ clockError }) => clockError < 0;
const isRenaming = ({ events }, id) => events.some(({ what }) => what === `rename ${id}`);
const forget = (field: string) => (service) => delete service[field];

export const OLD_FAULTS: (OldFault & { name: string; shows: RegExp; story?: Scenario })[] = [
  {
    name: "a job's failed runs between two ticks are not counted",
    ...inNotices((notice) => (notice.kind === "missed" && notice.name === "backup" ? [] : [notice])),
    shows: /No silence: \w+ has not heard that backup failed/,
  },
  {
    name: "a dependency holds alerts on channels that do not hear of it",
    ...inNotices((notice, { run, host }) => {
      const { dependsOn } = run.setup.services.find(({ name }) => name === notice.name) ?? {};
      return host.conditions[dependsOn] === "failed" ? [] : [notice];
    }),
    shows: /No silence: \w+ has not heard that nas failed/,
  },
  {
    name: "a recovery counts the time between outages",
    ...inNotices((notice) => [{ ...notice, duration: undefined }]),
    shows: /Nothing false: .*"(web|nas) recovered after .* after at most/,
  },
  {
    name: "a resolve goes under the new host's key",
    ...inNotices((notice) => [{ ...notice, alias: undefined }]),
    shows: /Nothing false: the trigger .* never got its resolve/,
  },
  {
    name: "one 404 stops a channel for an hour",
    world: (world) => ({
      async send(...args) {
        const result = await world.send(...args);
        return result.permanent ? { ...result, wait: HOUR } : result;
      },
    }),
    shows: /No silence: \w+ has not heard/,
  },
  {
    name: "a channel that has lost its address is no fault",
    ...inChannels(() => ({ lostAddress: false })),
    shows: /No false calm: the dead-man got a success ping, though \w+ has no address/,
  },
  {
    name: "on_fail runs where its attempt cannot be saved",
    world({ store }, run) {
      return run.disk === "full" ? { store: { ...store, ...store.fallback, fallback: undefined } } : {};
    },
    shows: /Limits hold: on_fail of \w+ was started though no count could be saved/,
  },
  {
    name: "an attempt of on_fail makes it forget the earlier ones",
    ...inServices(({ onFail }) => ({ onFail: onFail && { ...onFail, count: 10 } })),
    shows: /Limits hold: on_fail of \w+ was started \d times/,
  },
  {
    name: "a channel with after hears of every incident",
    ...inChannels(() => ({ after: undefined })),
    shows: /No storm: \w+ was told too early/,
  },
  {
    name: "an escalation never comes",
    ...inChannels(({ after }) => ({ after: after && 23 * HOUR })),
    shows: /No silence: \w+ has not heard/,
  },
  {
    name: "reminders go on after an acknowledgement",
    ...inState(
      () => true,
      ({ incident }) => delete incident?.ack,
    ),
    shows: /No storm: \w+ was told after an acknowledgement/,
  },
  {
    name: "the maintenance of a killed wrapper never ends",
    world: (world) => ({ isAlive: (identity) => identity.startsWith("wrapper") || world.isAlive(identity) }),
    shows: /No silence: \w+ has not heard/,
  },
  {
    name: "a share of fail_after counts good results too",
    ...inServices(({ failAmong }) => failAmong && { failAfter: 1 }),
    shows: /Nothing false: \w+ was told of a failure that there was not/,
  },
  {
    name: "a failure that eased while a channel for failures was down is not told while it stays degraded",
    story: STORIES.eased,
    ...inNotices((notice, { channel, host }) => {
      const hasEased = channel.minStatus === "failed" && host.conditions[idOf(notice.name)] === "degraded";
      return hasEased && notice.kind === "missed" ? [] : [notice];
    }),
    shows: /No silence: phone has not heard that (web|nas) failed/,
  },
  {
    name: "a run that starts on_fail sends a recovery before its probes are in",
    story: STORIES.earlySend,
    ...inNotices((notice, { run }) => {
      const recovered = { ...notice, kind: "recovered", status: "ok", until: notice.since };
      return notice.kind === "flapping" && run.attempts.length > 0 ? [recovered, notice] : [notice];
    }),
    shows: /Nothing false: .* though it still fails/,
  },
  {
    name: "an emptied state file has no spare copy",
    story: STORIES.emptiedInMute,
    world(world, _run, { disk }) {
      if (disk.states.own === "") disk.states.own = undefined;
      return world;
    },
    shows: /What happened stays: .* in a mute/,
  },
  {
    name: "a check that is absent for one run loses its downtime",
    story: STORIES.absentAfterOutage,
    world(world, run, { disk }) {
      if (isAbsent(run, "web")) disk.log = [];
      return world;
    },
    shows: /What happened stays: the log has .* of at least/,
  },
  {
    name: "a deleted check vanishes from the report",
    story: STORIES.deletedAfterOutage,
    world: ({ store }, run, { disk }) => ({
      store: {
        ...store,
        saveState(state) {
          store.saveState(state);
          if (isAbsent(run, "web")) forgetPast(disk, ({ name = "" }) => idOf(name) === "web");
        },
      },
    }),
    shows: /What happened stays: the log has 0 min of trouble for web/,
  },
  {
    name: "an emptied state erases the downtime of incidents that had ended",
    story: STORIES.emptiedAfterOutage,
    world(world, _run, { disk }) {
      if (disk.states.own === "") forgetPast(disk, isSpan);
      return world;
    },
    shows: /What happened stays: the log has .* of at least/,
  },
  {
    name: "a gap in runs counts as downtime",
    story: STORIES.twoGaps,
    world(world, run, { disk }) {
      const span = { kind: "span", service: "web", name: "web", incident: "gap", status: "failed", message: "" };
      const since = run.at - run.elapsed;
      if (had(run, "gap")) disk.log.push({ events: [{ ...span, at: run.at, since, until: run.at }], runs: [] });
      return world;
    },
    shows: /What happened stays: the log has .* of at most/,
  },
  {
    name: "a second config with the same names ends the first one's incidents",
    story: STORIES.lasting,
    // In every other run, the result that is stored for "web" is that of the other config's check, which is well.
    world: (world, run) => ({
      async probe(...args) {
        const probed = await world.probe(...args);
        return run.number % 2 === 1 ? { ...probed, result: { status: "ok", message: "ok" } } : probed;
      },
    }),
    shows: /Nothing false: .* though it still fails/,
  },
  {
    name: "a run with a check that hangs sends nothing",
    story: STORIES.hang,
    ...inNotices((notice, { run }) => (run.results.some(({ status }) => status === "hangs") ? [] : [notice])),
    shows: /No silence: \w+ has not heard that (web|nas) failed/,
  },
  {
    name: "a check that is absent for one run loses its mute",
    story: STORIES.absentInMute,
    ...inState(isAbsent, forget("mute")),
    shows: /What happened stays: \w+ was told in a mute/,
  },
  {
    name: "a check that is absent for one run loses its count of restarts",
    story: STORIES.absentAtLimit,
    ...inState(isAbsent, forget("action")),
    shows: /Limits hold: on_fail of \w+ was started \d times/,
  },
  {
    name: "a clock in the past lets on_fail pass its limit",
    story: STORIES.pastAtLimit,
    ...inState(isInThePast, forget("action")),
    shows: /Limits hold: on_fail of \w+ was started \d times/,
  },
  {
    name: "a clock in the past ends maintenance",
    story: STORIES.pastInMaintenance,
    world: ({ store }, run) => ({
      store: {
        ...store,
        saveState: (state) => store.saveState(isInThePast(run) ? { ...state, maintenance: [] } : state),
      },
    }),
    shows: /No storm: \w+ was told in maintenance/,
  },
  {
    name: "a renamed check drops its mute",
    story: STORIES.renamedInMute,
    ...inState(isRenaming, forget("mute")),
    shows: /What happened stays: \w+ was told in a mute/,
  },
  {
    name: "a renamed channel loses its back-off",
    story: STORIES.renamedInBackOff,
    world: ({ store }, run) => ({
      store: {
        ...store,
        saveState(state) {
          for (const { name, isRenamed } of run.setup.channels)
            if (isRenamed && isRenaming(run, name)) state.channels.delete(`${name}-2`);
          store.saveState(state);
        },
      },
    }),
    shows: /What happened stays: a rename changed what was done/,
  },
  {
    name: "a password in a probe's answer reaches the alert",
    ...inNotices((notice) => [{ ...notice, message: notice.message.replace("[redacted]", PASSWORD) }]),
    shows: /Nothing private leaves/,
  },
];
