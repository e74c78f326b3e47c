// Who gets news: each recipient once, whatever the cooldown, as soon as no hold is in force.
import { isDead, mayBeDead } from "./channels.ts";

export function newsDesk(checks, channels) {
  const takers = channels.filter(({ style, least, after }) => style === "people" && least === "degraded" && !after);
  /** Each item has the channels that `must` still get it, and those that `may`. */
  let queue = [];

  /** `last` passes over the dead channels, unless all are. */
  function lastOnes() {
    const must = takers.filter((channel) => !mayBeDead(channel));
    return { must, may: takers.filter((channel) => must.length === 0 || !isDead(channel)) };
  }

  function add({ name, text, target }) {
    const named = takers.filter((channel) => target === undefined || channel.name === target);
    const { must, may } = target === "last" ? lastOnes() : { must: named, may: named };
    const check = checks.find((check) => check.name === name);
    queue.push({ check, text, must, may: new Set(may), seeksLast: target === "last" });
  }

  /** News for `last` that nobody has accepted goes to other channels once its own are dead. */
  function reroute(item) {
    if (!item.seeksLast || !item.must.every(mayBeDead)) return;
    Object.assign(item, { must: [], may: new Set([...item.may, ...lastOnes().may]) });
  }

  function followItem(item, tried, fault) {
    const blame = (text) => fault(`"${item.text}" went to [${tried.map(({ name }) => name)}], but ${text}`);
    const { isHeld } = item.check;
    if (tried.length === 0 && isHeld) return;
    if (isHeld) return blame("was held");
    if (new Set(tried).size < tried.length) blame("once is enough");
    for (const channel of tried) if (!item.may.has(channel)) blame(`was not for ${channel.name}`);
    for (const channel of item.must) if (!tried.includes(channel)) blame(`was owed to ${channel.name}`);
    if (item.seeksLast && tried.every((channel) => item.shuns.includes(channel)))
      blame("was owed to a working channel");

    const accepted = tried.filter(({ answer }) => answer === "yes");
    if (accepted.length === 0) return;
    for (const channel of accepted) item.may.delete(channel);
    Object.assign(item, { must: item.must.filter((channel) => item.may.has(channel)), seeksLast: false });
  }

  return {
    /** Takes the news that came since the last run, before the channels' answers in this one are known. */
    prepare({ news }) {
      for (const item of news) add(item);
      const shuns = takers.every(mayBeDead) ? [] : takers.filter(isDead);
      for (const item of queue) reroute(Object.assign(item, { shuns }));
    },
    follow({ tried, fault }) {
      const notices = tried.filter(({ kind }) => kind === "news");
      for (const { message, channel } of notices)
        if (!queue.some(({ text }) => text === message)) fault(`${channel} got "${message}", which nobody was owed`);
      for (const item of queue) {
        reroute(item);
        const own = notices.filter(({ name, message }) => name === item.check.name && message === item.text);
        followItem(
          item,
          own.map((notice) => channels.find(({ name }) => name === notice.channel)),
          fault,
        );
      }
      queue = queue.filter(({ may }) => may.size > 0);
    },
  };
}
