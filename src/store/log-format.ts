/** What a line of a history must hold for its readers. One that does not is passed over, like one that is torn. */
import * as v from "valibot";
import { Instant } from "../core/model/instant.ts";
import { Notice } from "../core/model/notice.ts";

const text = v.string();
const amount = v.pipe(v.number(), v.finite());

export const SpanLine = v.object({
  service: text,
  name: text,
  incident: v.optional(text),
  status: v.picklist(["degraded", "failed", "unwatched", "maintenance"]),
  since: Instant,
  until: Instant,
  message: text,
});

/** Where a reader left off: the last line that it read, and the byte at which that began. */
export const Bookmark = v.object({ offset: v.pipe(amount, v.safeInteger(), v.minValue(0)), line: text });
export type Bookmark = v.InferOutput<typeof Bookmark>;

export const NoticeLine = v.object({
  at: Instant,
  notice: Notice,
  channel: v.optional(text),
  unsentReasons: v.optional(v.array(v.object({ channel: text, reason: text }))),
});
