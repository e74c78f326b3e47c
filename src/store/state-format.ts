/** The state as text, and back. `fingerprint()` is part of this format: file names, unit names and pager keys hold it. */

import * as v from "valibot";
import { Service } from "../core/model/service.ts";
import { AgentState, ChannelState, News, type State, StateHeader } from "../core/model/state.ts";
import { conforms } from "../schema/conforms.ts";
import { isTable, parseJson, type Table } from "../text/json.ts";
import { toVersion2 } from "./migrations/version-2.ts";
import { toVersion3 } from "./migrations/version-3.ts";
import { usualFields, withoutUsual, withUsual } from "./usual-fields.ts";

/**
 * From each released version of the state to the next: the first takes version 1 to 2. A migration passes on what it
 * does not recognise, for the schema to judge. `fixtures/release-*` hold what each release stored.
 */
const MIGRATIONS: ((state: Table) => Table)[] = [toVersion2, toVersion3];
export const VERSION = MIGRATIONS.length + 1;

const anyList = v.array(v.unknown());
const StoredState = v.object({
  ...StateHeader.entries,
  services: anyList,
  channels: anyList,
  agents: anyList,
  news: anyList,
});
const ChannelEntry = v.tuple([v.string(), ChannelState]);
const AgentEntry = v.tuple([v.string(), AgentState]);

interface ParsedState {
  state: State;
  /** The version that it was stored in. */
  version: number;
  /** How many of its services, channels, agents and news were left out, since they are not what they must be. */
  lost: number;
}

export function formatState({ services, channels, agents, ...rest }: State): string {
  const all = [...services.values()];
  const usual = usualFields(all);
  const lists = { services: all.map((one) => withoutUsual(one, usual)), channels: [...channels], agents: [...agents] };
  return JSON.stringify({ version: VERSION, ...rest, usual, ...lists });
}

/** `undefined` for a text that is no state. One that we have just written need not be checked again. */
export function parseState(text: string, isTrusted = false): ParsedState | undefined {
  const file = parseJson(text);
  if (!isTable(file)) return undefined;
  const { version, usual, ...fields } = file;
  if (typeof version !== "number" || !Number.isInteger(version) || version < 1) return undefined;
  if (version > VERSION) {
    throw new Error(
      `it is of version ${version}, from a newer heartbeat; this one reads version ${VERSION}. Please upgrade`,
    );
  }
  const stored = MIGRATIONS.slice(version - 1).reduce((old: Table, migrate) => migrate(old), fields);
  if (!conforms(StoredState, stored)) return undefined;

  let lost = 0;
  const sound = <S extends v.GenericSchema>(schema: S, list: unknown[]): v.InferInput<S>[] => {
    const kept = isTrusted ? list : list.filter((item) => conforms(schema, item));
    lost += list.length - kept.length;
    return kept;
  };
  const services = isTable(usual) ? stored.services.map((one) => withUsual(one, usual)) : stored.services;
  const state: State = {
    ...stored,
    services: new Map(sound(Service, services).map((service) => [service.id, service])),
    channels: new Map(sound(ChannelEntry, stored.channels)),
    agents: new Map(sound(AgentEntry, stored.agents)),
    news: sound(News, stored.news),
  };
  return { state, version, lost };
}

/** Where the text is damaged, its spare copy stands in, unless that is older or has lost as much. */
export function parseStateOrSpare(
  text: string,
  isTrusted: boolean,
  readSpare: () => string | undefined,
): Partial<ParsedState> & { isDamaged: boolean; isSpare?: boolean } {
  const parsed = parseState(text, isTrusted);
  if (parsed?.lost === 0) return { ...parsed, isDamaged: false };
  const spare = parseState(readSpare() ?? "");
  const isSpare = spare && (!parsed || (spare.lost < parsed.lost && spare.state.sequence >= parsed.state.sequence));
  return { ...(isSpare ? spare : parsed), isDamaged: true, isSpare };
}
