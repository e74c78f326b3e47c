import { loadValidConfig, type Paths } from "../../config/load.ts";
import type { Channel, FullConfig } from "../../config/model.ts";
import type { Notice } from "../../core/model/notice.ts";
import { now } from "../../system/clock.ts";
import { InputError } from "../../text/errors.ts";
import { NotFoundError } from "../store-access/lookup.ts";
import { realWorld } from "./real-world.ts";
import { type ChannelResult, send } from "./send.ts";
import type { TestReply } from "./test-reply.ts";

/** How a scheduled run differs from one in this terminal. */
export interface UnderScheduler {
  /** As the scheduler's variables make it. */
  config: FullConfig;
  /** If not, cron is only a guess: a container may well give a run the terminal's variables. */
  isInstalled: boolean;
  /** What one of the terminal's channels may miss there, and what to do. */
  lack(channel: Channel): string | undefined;
  /** The same, for a CA that only the terminal trusts. */
  lackOfTrust?: string;
}

type TestResult = ChannelResult & { type: string; reply?: TestReply };

/**
 * Sends a test to one channel or all, by the path that alerts take and as the scheduler will send them. With `onWaiting`,
 * the test can be answered where the channel takes replies, and it waits for that.
 */
export async function sendTestAlert(
  paths: Paths,
  name: string | undefined,
  print: (text: string) => void,
  findUnderScheduler: (config: FullConfig, dir: string) => Promise<UnderScheduler>,
  onWaiting?: (channel: string, words: string) => void,
): Promise<TestResult[]> {
  const config = loadValidConfig(paths);
  const channels = config.channels.filter((channel) => name === undefined || channel.name === name);
  if (name !== undefined && channels.length === 0)
    throw new NotFoundError(
      "channel",
      name,
      config.channels.map(({ name }) => name),
    );
  const isAnswered = ({ replySource, style }: Channel): boolean => !!onWaiting && !!replySource && style === "messages";
  if (onWaiting && !channels.some((channel) => isAnswered(channel) || channel.unusable))
    throw new InputError(
      '--wait needs a channel that takes replies: ntfy with "reply_topic", or telegram with "replies"',
    );
  // Runs do not know this key, so they take the tap for junk.
  const key = crypto.randomUUID();
  const { config: seen, isInstalled, lack, lackOfTrust } = await findUnderScheduler(config, paths.dir);
  const scheduled = isInstalled ? seen : { ...config, trust: seen.trust };
  const test = async (channel: Channel): Promise<ChannelResult> => {
    const sendAs = (given: FullConfig): Promise<ChannelResult> => {
      const same = given.channels[config.channels.indexOf(channel)] ?? channel;
      const notices = testNotices(same);
      const offer = isAnswered(same) ? { key, serials: new Map(notices.map(({ id }) => [id, 0])) } : undefined;
      return send(realWorld(paths, print), given, same, notices, { offer });
    };
    const result = await sendAs(scheduled);
    if (result.warning) return { ...result, warning: undefined, error: `it did not reach everyone: ${result.warning}` };
    const lacking = lack(channel);
    if (result.error === undefined)
      return !isInstalled && lacking ? { warning: `it may work only here: ${lacking}`, ...result } : result;
    const cause = (isInstalled && lacking) || (result.rejected && "ca_file" in channel.type.keys && lackOfTrust);
    if (!cause) return result;
    const again = await sendAs(config);
    return { ...again, error: again.error ?? config.redact(`it works only here: ${cause}`) };
  };
  const testAndWait = async (channel: Channel): Promise<TestResult> => {
    const result = { ...(await test(channel)), type: channel.type.type };
    if (result.error !== undefined || !isAnswered(channel)) return result;
    onWaiting?.(channel.name, result.receipts ? 'reply "ack" to the message' : "press a button on the message");
    const { awaitTestReply } = await import("./test-reply.ts");
    return { ...result, reply: await awaitTestReply(realWorld(paths), config, channel, key, result) };
  };
  return Promise.all(channels.map(testAndWait));
}

/**
 * PagerDuty gets a resolve too. Alertmanager does not: its alert ends by itself, and would not be sent on if we ended
 * it.
 */
function testNotices({ style }: Channel): Notice[] {
  const since = now();
  const id = `test-${since.toString(36)}`;
  const test = {
    id,
    name: "heartbeat test",
    message: "This is a test. If you can read it, alerts reach you here.",
    since,
  };
  if (style === "messages") return [{ ...test, kind: "news", status: "ok" }];
  const failing: Notice = { ...test, incident: id, kind: "failing", status: "failed" };
  return style === "repeat"
    ? [failing]
    : [failing, { ...failing, id: `${id}.end`, kind: "recovered", status: "ok", until: since }];
}
