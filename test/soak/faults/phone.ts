/** Gives a scenario's first channel ntfy's buttons, a reply topic that is full of junk, and someone who presses them. */
import { ntfy } from "../../../src/channels/ntfy.ts";
import { dice } from "../../support/seeded.ts";
import type { OldFault } from "./boundary.ts";
import { idOf } from "./setup.ts";

const KEYS = { buttons: ["ack", "mute 7m", "recheck", "fix"] };

/** With `presses`, they press at random and polls may fail. With `only`, they press that button of the first alert. */
export function phone(seed: number, { presses, only }: { presses?: boolean; only?: string }) {
  const { chance, pick } = dice(seed);
  const [topic, shown, decorated] = [[], [], new WeakMap()];
  /** The true replies, by their bodies. */
  const pressed = new Map();
  const seen = { host: undefined, polls: 0 };

  function withButtons(loaded) {
    const channels = loaded.config.channels.map((channel) =>
      idOf(channel.name) !== "chat" || channel.unusable
        ? channel
        : {
            ...channel,
            keys: KEYS,
            type: { ...channel.type, replies: ntfy.replies },
            replySource: "topic",
            takesFix: true,
          },
    );
    if (!decorated.has(loaded)) decorated.set(loaded, { ...loaded, config: { ...loaded.config, channels } });
    return decorated.get(loaded);
  }

  function betweenRuns(run) {
    if (only && run.number === 1) topic.push(shown.find(({ label }) => label === only).body);
    const button = pick(shown.slice(-12));
    if (!button) return;
    topic.push("ack", button.body.replace(button.label, "mute 9h"), button.body.slice(0, -1));
    if (!presses || !chance(0.6)) return;
    topic.push(button.body);
    if (!pressed.has(button.body)) pressed.set(button.body, { ...button, pressedIn: run.number });
  }

  const world: OldFault["world"] = (sound, run, host) => {
    seen.host = host;
    betweenRuns(run);
    return {
      loadConfig: (previous) => withButtons(sound.loadConfig(previous)),
      async send(config, channel, message) {
        const before = run.requests.length;
        const result = await sound.send(config, channel, message);
        const own = run.requests.slice(before).filter((one) => one.arrived && one.channel === idOf(channel.name));
        for (const { notices } of own) shown.push(...(message.buttons?.(notices) ?? []));
        return result;
      },
      async poll(_config, _channel, { cursor }) {
        seen.polls++;
        if (presses && chance(0.15)) throw new Error("HTTP 429");
        // A server that has forgotten the cursor gives all that it has.
        const from = chance(0.2) ? 0 : Number(cursor ?? 0);
        return { items: topic.slice(from).map((message) => ({ message })), cursor: `${topic.length}` };
      },
    };
  };
  return { fault: { world }, pressed, seen };
}
