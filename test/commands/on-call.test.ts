import { expect, test } from "vitest";
import { minute, shell } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";

test("fix runs on_fail once, past an ack and the limit, and says whether that helped", async () => {
  const chat = await receiver();
  const keys = 'on_fail = "echo >>tries; echo restarting; test -e ready && touch up"\non_fail_limit = "1 in 1h"\n';
  const home = scratchHome(`${shell("web", "test -e up")}${keys}${shell("db", "true")}${chat.toml("chat")}`);
  await home.cli(["run"], minute(0));
  await home.cli(["ack", "*"], minute(1));
  expect(await home.cli(["fix", "web"], minute(2))).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^restarting\nRan .*: exit 1\.\n"web" is failed/),
  });
  home.write("ready", "");
  expect(await home.json(["fix", "web"], minute(3))).toMatchObject({ ok: true, stdout: "restarting" });
  expect(home.read("tries")).toBe("\n\n\n");
  expect(chat.take()).toEqual(["failing web", "acknowledged web", "recovered web"]);
  expect(await home.cli(["fix", "db"])).toMatchObject({ code: 2, stderr: expect.stringContaining("has no on_fail") });
});

test("oncall shows the turns, swaps, and logs that", async () => {
  const [alice, bob] = [await receiver(), await receiver()];
  const rota = '[rota]\nchannels = ["alice", "bob"]\nevery = "1w"\nfrom = "2031-04-07 09:00"\n';
  const home = scratchHome(`${shell("web", "exit 1")}${alice.toml("alice")}${bob.toml("bob")}${rota}`);
  expect(await home.json(["oncall"], minute(0))).toMatchObject({ on_duty: "alice", until: "2031-04-14T09:00:00Z" });
  expect(await home.json(["oncall", "bob", "--for", "2h"], minute(0))).toMatchObject({ on_duty: "bob", swap: true });
  await home.cli(["run"], minute(1));
  expect([alice.take(), bob.take()]).toEqual([[], ["failing web"]]);
  expect((await home.cli(["explain", "web"], minute(2))).stdout).toContain("The alert is held by the rota until 09:16");
  const rehearsal = await home.cli(["simulate", "--for", "3h", "--fail", "web@10:00+5m"], minute(2));
  expect(rehearsal.stdout).toMatch(/10:00 +bob .*web failed.*11:0[01] +rota +alice is on duty/s);
  expect(await home.json(["oncall", "--end"], minute(3))).toMatchObject({ on_duty: "alice" });
  expect((await home.cli(["log"], minute(4))).stdout).toMatch(/bob is on duty until 11:00, by a swap.*alice is on/s);
  expect(await home.cli(["oncall", "eve", "--for", "1h"])).toMatchObject({ code: 2 });
});

test("oncall names the fault of a broken config", async () => {
  const { code, stderr } = await scratchHome('[[checks]]\nname = "web"\ntype = "nonsense"\n').cli(["oncall"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('unknown type "nonsense"')]);
});
