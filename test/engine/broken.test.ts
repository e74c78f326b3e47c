import { existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { minute, shell, switchable } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver, serve } from "../support/servers.ts";

async function watching() {
  const hook = await receiver();
  const toml = switchable("disk") + hook.toml();
  const home = scratchHome(toml);
  await home.cli(["run"], minute(0));
  return { hook, home, toml, state: `${home.dir}/.state/state.json` };
}

describe("the config", () => {
  test("a broken edit is told, and monitoring goes on", async () => {
    const { hook, home, toml } = await watching();
    home.write("heartbeat.toml", "[[checks]\n");
    home.write("disk.down", "");
    expect(await home.cli(["run"], minute(1))).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/heartbeat.toml:1: not valid TOML/),
    });
    expect(hook.take().sort()).toEqual(["failing disk", "failing heartbeat"]);
    expect(await home.cli(["run"], minute(2))).toMatchObject({ code: 2, stderr: "" });
    expect((await home.cli(["run"], minute(62))).stderr).toMatch(/not valid TOML/);
    expect(home.record("heartbeat").status).toBe("failed");

    hook.take();
    home.write("heartbeat.toml", toml);
    expect((await home.cli(["run"], minute(63))).code).toBe(0);
    expect(hook.take()).toEqual(["recovered heartbeat"]);
  });

  test("a file that was cut to nothing is a broken edit", async () => {
    const { hook, home } = await watching();
    home.write("heartbeat.toml", "");
    expect(await home.cli(["run"], minute(1))).toMatchObject({ code: 2, stderr: expect.stringMatching(/is empty/) });
    expect([hook.take(), home.read("disk.log").length]).toEqual([["failing heartbeat"], 2]);
  });

  test("a second fault is not kept waiting by the slow reminders of the first", async () => {
    const { hook, home, toml } = await watching();
    home.write("heartbeat.toml", `[settings]\nenv_file = "missing.env"\n${toml}`);
    for (const hour of [1, 2.1, 4.2, 8.3]) await home.cli(["run"], minute(hour * 60));
    home.write("heartbeat.toml", "[[");
    await home.cli(["run"], minute(9.4 * 60));
    expect(hook.notices().at(-1).message).toMatch(/not valid TOML/);
  });

  test("its last good text is kept private and unexpanded", async () => {
    const home = scratchHome(shell("a", "true", 'message = "${SECRET}"'));
    await home.cli(["run"], { env: { SECRET: "not-to-be-stored" } });
    const copy = `${home.dir}/.state/${readdirSync(`${home.dir}/.state`).find((name) => name.startsWith("config-"))}`;
    expect(statSync(copy).mode & 0o777).toBe(0o600);
    expect(home.read(copy)).toContain("${SECRET}");
  });

  test("once it is gone, only its channels are used, even with a checklist beside it", async () => {
    const { hook, home } = await watching();
    home.write("HEARTBEAT.md", "- Look at the mail");
    rmSync(home.path("heartbeat.toml"));
    expect((await home.cli(["run"], minute(1))).code).toBe(2);
    expect(hook.notices()).toMatchObject([{ name: "heartbeat", message: expect.stringMatching(/is gone/) }]);
    expect([home.read("disk.log").length, existsSync(`${home.dir}/disk.json`)]).toEqual([1, true]);
  });

  test("moved to HEARTBEAT.md, it keeps its checks' state", async () => {
    const { hook, home } = await watching();
    home.write("disk.down", "");
    await home.cli(["run"], minute(1));
    renameSync(home.path("heartbeat.toml"), home.path("HEARTBEAT.md"));
    expect((await home.cli(["run"], minute(2))).code).toBe(0);
    expect(hook.take()).toEqual(["failing disk"]);
  });

  test("one in the working directory is never used, only pointed out", async () => {
    const home = scratchHome();
    home.write(`${home.home}/heartbeat.toml`, switchable("a"));
    expect(await home.cli(["run"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/pass --config heartbeat.toml/),
    });
  });

  test("a run removes only its own checks", async () => {
    const { home } = await watching();
    await home.cli(["run", "--config", home.write("other.toml", shell("other", "true"))], minute(1));
    home.write("heartbeat.toml", "# nothing");
    await home.cli(["run"], minute(2));
    expect(readdirSync(home.dir)).toEqual([".state", "heartbeat.json", "other.json"]);
    expect(existsSync(`${home.dir}/.state/runs.jsonl`)).toBe(true);
  });
});

describe("the state", () => {
  test.each(["{", "[]", '{"version":1,"services":7}'])("%j is set aside, reported and rebuilt", async (text) => {
    const { hook, home, state } = await watching();
    home.write(state, text);
    expect((await home.cli(["run"], minute(1))).stderr).toMatch(/corrupt/);
    await home.cli(["run"], minute(2));
    expect(hook.take()).toEqual(["failing heartbeat", "recovered heartbeat"]);
    expect(home.read(/kept as (\S+),/.exec(hook.notices()[0].message)[1])).toBe(text);
  });

  test("an emptied one loses no mute", async () => {
    const { hook, home, state } = await watching();
    await home.cli(["mute", "disk", "--for", "1h"], minute(1));
    home.write("disk.down", "");
    home.write(state, "");
    expect((await home.cli(["run"], minute(2))).stderr).toContain("its spare copy is used");
    expect(hook.take()).toEqual(["failing heartbeat"]);
  });

  test("once it is lost, a pager still gets its resolve", async () => {
    const pager = await serve((_, response) => response.writeHead(202).end("{}"));
    const home = scratchHome(
      `${switchable("disk")}[[channels]]\ntype = "pagerduty"\nrouting_key = "${"k".repeat(32)}"\nurl = "${pager.url}"`,
    );
    home.write("disk.down", "");
    await home.cli(["run"], minute(0));
    rmSync(home.path("disk.down"));
    for (const name of ["state.json", "state.spare.json.gz"]) home.write(`${home.dir}/.state/${name}`, "{");
    await home.cli(["run"], minute(1));
    const events = pager.requests
      .map(({ body }) => JSON.parse(body))
      .filter(({ dedup_key }) => dedup_key.endsWith("/disk"));
    expect(events.map(({ event_action }) => event_action)).toEqual(["trigger", "resolve"]);
  });

  test("of a newer version is left untouched; failures still go out, once a cooldown, and are cleared later", async () => {
    const { hook, home, state } = await watching();
    const ours = home.read(state);
    home.write(state, '{"version":99}');
    home.write("disk.down", "");
    expect(await home.cli(["run"], minute(1))).toMatchObject({ code: 1, stderr: expect.stringMatching(/version 99/) });
    expect(await home.cli(["run"], minute(2))).toMatchObject({ code: 1, stderr: "" });
    expect(hook.take().sort()).toEqual(["failing disk", "failing heartbeat"]);
    expect(home.read(state)).toBe('{"version":99}');

    home.write(state, ours);
    await home.cli(["run"], minute(3));
    expect(hook.take()).toEqual(["recovered heartbeat"]);
  });
});
