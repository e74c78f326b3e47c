import * as v from "valibot";
import { HostReport } from "../../src/core/model/host-report.ts";
import { renderMessage } from "../../src/output/message.ts";
import { channel, world } from "./world.ts";

/** A hub and its hosts, each the real tick in a virtual world, with a network between them that a test controls. */
export function fleet(names: string[], hostConfig: string, hubConfig = "") {
  const hub = world(`[settings]\ntimezone = "UTC"\nhost = "hub"\ntick = "1m"\n${hubConfig}${channel("phone")}`);
  const settings = (name) =>
    `[settings]\ntimezone = "UTC"\nhost = "${name}"\ntick = "1m"\nreport_to = "http://127.0.0.1/key"\n`;
  const hosts = Object.fromEntries(
    names.map((name) => [name, world(settings(name) + hostConfig + channel("spare", "standby = true"))]),
  );
  for (const name of names) hosts[name].state.origin = name;
  let waiting = [];
  const self = {
    hub,
    hosts,
    /** The text of each message that the hub has sent. */
    messages: [],
    /** How far each host's clock is ahead. */
    skew: {},
    arrive: (report) => void waiting.push({ receivedAt: hub.now, report }),
    /** Replace it to lose, delay or repeat reports. If it throws, the host knows. */
    carry: (report) => self.arrive(report),
    runHost(name) {
      hosts[name].now = hub.now + (self.skew[name] ?? 0);
      return hosts[name].run(() => ({
        postReport: async (_config, _url, report) =>
          self.carry(v.parse(HostReport, JSON.parse(JSON.stringify(report)))),
      }));
    },
    runHub() {
      const reports = waiting;
      waiting = [];
      return hub.run((ordinary) => ({
        hub: { readReports: () => reports },
        send(config, to, message) {
          self.messages.push(renderMessage(message));
          return ordinary.send(config, to, message);
        },
      }));
    },
    /** A minute in which these hosts run, and then the hub. Returns what the hub sent. */
    async minute(running = names) {
      hub.now += 59_000;
      for (const name of running) await self.runHost(name);
      hub.now += 1000;
      return (await self.runHub()).map((line) => line.slice(6));
    },
    async minutes(count, running = names) {
      const sent = [];
      for (let done = 0; done < count; done++) sent.push(...(await self.minute(running)));
      return sent;
    },
  };
  return self;
}
