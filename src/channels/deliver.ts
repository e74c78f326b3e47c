import type { DeliveryResult, Notice } from "../core/model/notice.ts";
import type { Message } from "../output/message.ts";
import { stopwatch } from "../system/clock.ts";
import { withDeadline } from "../system/deadline.ts";
import { failedInHandshake } from "../system/network-errors.ts";
import { describeError, errorCodes } from "../text/errors.ts";
import type { Table } from "../text/json.ts";
import { cut } from "../text/text.ts";
import { HOUR, SECOND } from "../time/duration.ts";
import { type ChannelType, Refusal, type SendContext } from "./channel-type.ts";

export interface Destination {
  type: ChannelType;
  keys: Table;
  /** Milliseconds for one attempt. */
  timeout: number;
}

/** What goes into one request. */
interface Part {
  notices: Notice[];
  isShortened?: boolean;
}

/** A service that asks for a longer wait is tried on a later run. */
const LONGEST_WAIT_IN_A_RUN = 5 * SECOND;
/** No new request starts after this; the next run goes on where this one stopped. */
const BUDGET = 30 * SECOND;
/** Enough to halve the largest batch down to one notice. A service that objects more often in a row may take nothing. */
const MOST_OBJECTIONS = 20;
/** What is left of the text of a notice that is too large by itself. */
const SHORTENED_LENGTH = 200;
const ERROR_LENGTH = 300;
/** The codes of a connection that failed, or of a certificate that was refused, before anything was sent. */
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH)$|CERT|^UNABLE_TO_/;

/** The longest that `deliver` can take. */
export function deliveryTime({ timeout }: Pick<Destination, "timeout">): number {
  return BUDGET + 2 * timeout + LONGEST_WAIT_IN_A_RUN;
}

/** Sends a message, and never throws. One that the service objects to is halved, so that no notice blocks the rest. */
export async function deliver(
  to: Destination,
  message: Message,
  context: Omit<SendContext, "signal">,
): Promise<DeliveryResult> {
  const { type, keys, timeout } = to;
  const delivery: DeliveryResult = { accepted: [] };
  const warn = (text: string): void => {
    delivery.warning = context.excerpt(text, ERROR_LENGTH);
  };
  const receipt = (notices: Notice[]) => (id: string) => {
    delivery.receipts = [...(delivery.receipts ?? []), { id, notices }];
  };
  const send = (notices: Notice[]): Promise<void> =>
    patiently(() =>
      withDeadline(timeout, (signal, waitingFor) =>
        type.send(
          keys,
          { ...message, notices },
          { ...context, signal, timeout, waitingFor, warn, receipt: receipt(notices) },
        ),
      ),
    );
  const failure = (error: unknown): DeliveryResult => ({
    ...delivery,
    error: context.excerpt(describeError(error), ERROR_LENGTH),
    rejected:
      error instanceof Refusal ||
      failedInHandshake(error) ||
      errorCodes(error).some((code) => NEVER_CONNECTED.test(code)),
    permanent: (error instanceof Refusal && error.grounds.permanent) || undefined,
    wait: waitAfter(error),
  });

  const elapsed = stopwatch();
  const queue = batches(message.notices, type).map((notices): Part => ({ notices }));
  const rejectedNotices: Notice[] = [];
  let objection: Refusal | undefined;
  let inARow = 0;
  for (let part = queue.shift(); part && elapsed() <= BUDGET && inARow < MOST_OBJECTIONS; part = queue.shift()) {
    try {
      await send(part.isShortened ? part.notices.map(shorten) : part.notices);
      delivery.accepted.push(...part.notices);
      inARow = 0;
    } catch (error) {
      if (!(error instanceof Refusal && error.grounds.objection)) return failure(error);
      objection = error;
      inARow++;
      const smaller = smallerParts(part, error);
      queue.unshift(...smaller);
      if (smaller.length === 0) rejectedNotices.push(...part.notices);
    }
  }
  return rejectedNotices.length > 0 || inARow > 0 ? { ...failure(objection), rejectedNotices } : delivery;
}

function smallerParts({ notices, isShortened }: Part, { grounds }: Refusal): Part[] {
  const half = Math.ceil(notices.length / 2);
  if (notices.length > 1) return [{ notices: notices.slice(0, half) }, { notices: notices.slice(half) }];
  return grounds.objection === "size" && !isShortened ? [{ notices, isShortened: true }] : [];
}

function shorten(notice: Notice): Notice {
  return { ...notice, message: cut(notice.message, SHORTENED_LENGTH), holding: undefined, heldNotes: undefined };
}

function batches(notices: Notice[], { style }: ChannelType): Notice[][] {
  if (style === "pager") return notices.map((notice) => [notice]);
  return notices.length > 0 ? [notices] : [];
}

/** Tries again only when the service asks for it: after silence, the first attempt may well have arrived. */
async function patiently(attempt: () => Promise<void>): Promise<void> {
  try {
    await attempt();
  } catch (error) {
    const wait = waitAfter(error);
    if (wait === undefined || wait > LONGEST_WAIT_IN_A_RUN) throw error;
    await new Promise((resolve) => setTimeout(resolve, wait));
    await attempt();
  }
}

function waitAfter(error: unknown): number | undefined {
  if (!(error instanceof Refusal) || error.grounds.permanent) return undefined;
  const { retryAfter } = error.grounds;
  return retryAfter && Math.min(retryAfter, HOUR);
}
