/** The edits of the config that a scenario can make. While the file is broken, the only one is to mend it. */
import type { Event, Scenario } from "./events.ts";
import type { Setup } from "./setup.ts";

export const edited = (what: string, setup: Setup): Event => ({ type: "edit", what, setup });

export const withService = (setup: Setup, id: string, changes): Setup => ({
  ...setup,
  services: setup.services.map((one) => (one.id === id ? { ...one, ...changes } : one)),
});

export const withChannel = (setup: Setup, name: string, changes): Setup => ({
  ...setup,
  channels: setup.channels.map((one) => (one.name === name ? { ...one, ...changes } : one)),
});

const checksOf = ({ services }: Setup) => services.filter(({ kind }) => kind !== "job");

export function edit({ pick }, setup: Setup): Event {
  if (setup.broken) return edited("mend the file", { ...setup, broken: false });
  const { id, removed } = pick(checksOf(setup));
  const { name, lostAddress } = pick(setup.channels);
  return pick([
    edited("break the file", { ...setup, broken: true }),
    edited("change the host", { ...setup, host: setup.host === "one" ? "two" : "one" }),
    edited(`${removed ? "restore" : "remove"} ${id}`, withService(setup, id, { removed: !removed })),
    edited(`route ${id} to ${name}`, withService(setup, id, { channels: [name] })),
    edited(
      `${lostAddress ? "restore" : "lose"} the address of ${name}`,
      withChannel(setup, name, { lostAddress: !lostAddress }),
    ),
  ]);
}

export function rename({ pick }, setup: Setup): Event | undefined {
  const check = pick(checksOf(setup));
  const { name, isRenamed, lostAddress } = pick(setup.channels);
  if (setup.broken || check.removed || lostAddress) return undefined;
  return pick([
    edited(
      `rename ${check.id}`,
      withService(setup, check.id, { name: check.name === check.id ? `${check.id}-2` : check.id }),
    ),
    edited(`rename ${name}`, withChannel(setup, name, { isRenamed: !isRenamed })),
  ]);
}

/** As during a deploy. */
export function absence({ pick }, setup: Setup): Event | undefined {
  const { id, removed } = pick(checksOf(setup));
  if (setup.broken || removed) return undefined;
  const undo = (later: Setup) => edited(`restore ${id}`, withService(later, id, { removed: false }));
  return { ...edited(`remove ${id}`, withService(setup, id, { removed: true })), undo };
}

export const isRename = (event: Event) => event.type === "edit" && event.what.startsWith("rename");

/** The same scenario, in which everything keeps its first name. */
export function withoutRenames({ setup, steps }: Scenario): Scenario {
  const unrenamed = ({ services, channels, ...rest }: Setup): Setup => ({
    ...rest,
    // Any edit but the rename of a channel ends a back-off, so the file must still change.
    comment: services.flatMap(({ id, name, removed }) => (id === name || removed ? [] : name)).join(),
    services: services.map((one) => ({ ...one, name: one.id })),
    channels: channels.map((one) => ({ ...one, isRenamed: false })),
  });
  const change = (event: Event) => (event.type === "edit" ? { ...event, setup: unrenamed(event.setup) } : event);
  return { setup, steps: steps.map((events) => events.map(change)) };
}
