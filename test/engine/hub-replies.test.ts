import { expect, test } from "vitest";
import { fleet } from "../support/fleet.ts";
import { check } from "../support/world.ts";

const NTFY = '[[channels]]\nname = "alice"\ntype = "ntfy"\ntopic = "a"\nreply_topic = "r"\n';

test("a tap on the hub's alert acknowledges the service of each host that it names", async () => {
  const { hub, hosts, minute } = fleet(["web1", "web2"], check("nginx"), NTFY);
  const [buttons, topic] = [[], []];
  const run = hub.run.bind(hub);
  hub.run = (parts) =>
    run((ordinary) => ({
      ...parts(ordinary),
      poll: async () => ({ items: topic.map((message) => ({ message })) }),
      send(config, channel, message) {
        buttons.push(...(message.buttons?.(message.notices) ?? []));
        return ordinary.send(config, channel, message);
      },
    }));
  await minute();
  for (const host of Object.values(hosts)) host.set("failed", "nginx");
  await minute();
  await minute();
  topic.push(buttons.find(({ label }) => label === "ack").body);
  await minute();
  const acked = [...hub.state.services.values()].filter(({ incident }) => incident?.ack);
  expect(acked.map(({ name }) => name)).toEqual(["web1/nginx", "web2/nginx"]);
});
