import type { Audience } from "../core/model/config.ts";
import type { DeliveryStyle } from "../core/model/notice.ts";
import type { Heard, Paged } from "../core/model/reply.ts";
import type { Message } from "../output/message.ts";
import type { Conflict, Keys, Values } from "../schema/fields.ts";
import type { Env } from "../system/command.ts";
import type { WaitingFor } from "../system/deadline.ts";
import type { Trust } from "../system/trust.ts";
import type { Table } from "../text/json.ts";

/** The settings that bear on channels. */
export interface ChannelSettings {
  conversationToken?: string;
  /** Milliseconds between runs, if the config says. */
  tick?: number;
  labels: Record<string, string>;
  workspace: string;
}

export interface SendContext {
  settings: ChannelSettings;
  env: Env;
  /** Whom to trust in TLS, by the settings and the channel's own keys. */
  trust: Trust;
  /** Fires when the deadline passes, and when the attempt is over. */
  signal: AbortSignal;
  /** One short line of a service's answer, without secrets. */
  excerpt(text: string, length?: number): string;
  /** Writes to stdout. */
  print(text: string): void;
}

/** One try at sending. */
export interface SendAttempt extends SendContext {
  /** Milliseconds from its start to its deadline. */
  timeout: number;
  /** Says what the error should name if the deadline passes. */
  waitingFor: WaitingFor;
  /** Tells of a part of the channel that was not reached, though the message counts as delivered. */
  warn(text: string): void;
  /** Gives the id by which a reply will name this message. */
  receipt(id: string): void;
}

export interface Asking {
  /** As the last poll gave it. */
  cursor?: string;
  /** For a pager. */
  paged: Paged[];
}

export interface Answers {
  items: Table[];
  /** Absent where it has not moved. */
  cursor?: string;
  /** More is waiting behind these. */
  isPartial?: boolean;
}

/** How a channel takes replies. */
export interface Replies<K extends Keys> {
  /** Where they are read, if these keys turn them on. Channels with the same source are polled once. */
  source(keys: Values<K>): unknown;
  /** What its alerts offer. */
  buttons?(keys: Values<K>): string[];
  /** Throws unless the service has answered. */
  poll(keys: Values<K>, asking: Asking, context: Omit<SendContext, "print">): Promise<Answers>;
  /** What one item of a poll says to this channel. Anyone may have written it. */
  read(keys: Values<K>, item: Table): Heard | undefined;
}

export interface ChannelType<K extends Keys = Keys> {
  type: string;
  summary: string;
  /** Default: people. A pager's `send` gets one notice at a time. */
  style?: DeliveryStyle;
  /** Whether it only writes to stdout, and so may reach nobody. */
  onlyPrints?: boolean;
  audience?: Audience;
  keys: K;
  conflict?(keys: Values<K>, settings: ChannelSettings): Conflict | undefined;
  /** The programs that it starts, besides those in keys that hold shell text or a program. `doctor` looks for them. */
  programs?(keys: Values<K>): string[];
  /** How many messages the service takes in a day, where that is few. */
  dailyQuota?(keys: Values<K>): number | undefined;
  /** Warnings about settings that are meant for this type, in a config that has no channel of it. */
  warningsIfUnused?(settings: ChannelSettings): string[];
  replies?: Replies<K>;
  /** Resolves only when the service has accepted the message. Any error but a `Refusal` counts as passing. */
  send(keys: Values<K>, message: Message, attempt: SendAttempt): Promise<void>;
}

export function defineChannel<K extends Keys>(type: ChannelType<K>): ChannelType<K> {
  return type;
}

interface Grounds {
  /** Trying again soon will not help. */
  permanent: boolean;
  /** Milliseconds that the service asked us to wait. */
  retryAfter?: number;
  /** What it objects to in the message, where another message might be taken. */
  objection?: "size" | "content";
}

/** A service answered, and did not take the message. */
export class Refusal extends Error {
  readonly grounds: Grounds;

  constructor(message: string, grounds: Grounds) {
    super(message);
    this.grounds = grounds;
  }
}
