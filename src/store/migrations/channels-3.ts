/** The steps to version 3 that concern channels. */
import { isTable, type Table } from "../../text/json.ts";

export function renameOutlets({ outlets, ...state }: Table): Table {
  return { ...state, routing: outlets };
}

export function partBackOffsFromRefusals(state: Table): Table {
  if (!Array.isArray(state.channels)) return state;
  return {
    ...state,
    channels: state.channels.map((pair) => (Array.isArray(pair) ? [pair[0], parted(pair[1])] : pair)),
  };
}

function parted(channel: unknown): unknown {
  if (!isTable(channel) || !isTable(channel.refusal)) return channel;
  const { error, runs, run, unusable, retryAt = 0, fingerprint, backOffs = 0, admits, tried } = channel.refusal;
  return {
    ...channel,
    refusal: { error, runs: unusable ? 0 : runs, run },
    backOff: fingerprint && { until: retryAt, fingerprint, count: backOffs, bypassedBy: admits, tried },
  };
}
