import { spawnSync } from "node:child_process";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";

const ODD = `100% "it's" $HOME \${HOME} \\n %h`;

test.each([[[]], [["--system"]]])("systemd-analyze finds no fault in the units %j", async (flags) => {
  const { home, write, cli, env } = scratchHome();
  const config = write(`${ODD}/heartbeat.toml`, '[settings]\ntick = "90s"');
  const { stdout } = await cli(["install", "--systemd", "--print", "--config", config, ...flags]);
  const files = [...stdout.matchAll(/^# (\/.*)\n([\s\S]*?)(?=^# \/|$(?!\n))/gm)].map(([, path, text]) =>
    write(join(home, "units", basename(path)), text, 0o644),
  );
  expect(files).toHaveLength(2);
  const scope = flags.length > 0 ? "--system" : "--user";
  const verdict = spawnSync("systemd-analyze", [scope, "verify", ...files], { env, encoding: "utf8" });
  expect(verdict).toMatchObject({ status: 0, stdout: "", stderr: "" });
});
