import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect } from "vitest";
import { fingerprint } from "../../src/text/text.ts";
import { minute } from "./configs.ts";
import { ROOT, scratchHome } from "./home.ts";
import { receiver } from "./servers.ts";

const WRITTEN_IN = "/srv/heartbeat";

/** A scratch HOME with a copy of `fixtures/release-<number>` or of another such folder, whose clock shows that minute. */
export async function openRelease(release: number | string, minutes: number) {
  const folder = typeof release === "number" ? `${ROOT}/fixtures/release-${release}` : release;
  const [ops, backupLine] = [await receiver(), await receiver()];
  const home = scratchHome();
  cpSync(`${folder}/config`, home.workspace, { recursive: true });
  cpSync(`${folder}/records`, home.dir, { recursive: true });
  moveConfig(home, `${WRITTEN_IN}/config`, home.workspace);
  const options = { ...minute(minutes), env: { OPS: ops.url, SECOND: backupLine.url } };
  return {
    home,
    ops,
    backupLine,
    cli: (...args) => home.cli(args, options),
    json: (...args) => home.json(args, options),
  };
}

/** Makes the folder of records read as if its config had always been in the folder `to`. */
function moveConfig(home, from: string, to: string) {
  for (const file of readdirSync(home.dir, { recursive: true }).map((name) => `${home.dir}/${name}`)) {
    if (file.endsWith(".gz")) writeFileSync(file, gzipSync(`${gunzipSync(readFileSync(file))}`.replaceAll(from, to)));
    else if (statSync(file).isFile()) home.write(file, home.read(file).replaceAll(from, to));
  }
  const copyOf = (config) => `${home.dir}/.state/config-${fingerprint(`${config}/heartbeat.toml`)}.json`;
  renameSync(copyOf(from), copyOf(to));
}

/** Takes the build under test through the story of `fixtures/release-2`, and writes what it stored to a new `folder`. */
export async function writeRelease(folder: string) {
  const [ops, second] = [await receiver(), await receiver()];
  const home = scratchHome();
  for (const file of ["heartbeat.toml", "HEARTBEAT.md"])
    home.write(file, home.read(`${ROOT}/fixtures/release-2/config/${file}`));
  const at = async (minutes, args, { code = 0, env = {} } = {}) => {
    const ended = await home.cli(args, { ...minute(minutes), env: { OPS: ops.url, SECOND: second.url, ...env } });
    expect(ended.code, `${args.join(" ")}: ${ended.stderr}`).toBe(code);
  };

  home.write("app.txt", "ERROR before the first run\n");
  await at(0, ["run"]);
  await at(0, ["mute", "muted", "--for", "1d", "--reason", "migration"]);
  await at(0, ["toggle", "paused"]);
  await at(0, ["create", "api", "--type", "shell-command", "--set", "command=true"]);
  await at(0, ["maintenance", "api", "--from", "2031-04-12 22:00", "--for", "4h", "--reason", "new disks"]);
  await at(1, ["exec", "backup", "--", "false"], { code: 1 });

  for (const name of ["web", "worker", "db", "muted", "blip"]) home.write(`${name}.down`, "");
  await at(5, ["run"]);
  await at(6, ["ack", "db", "--note", "on it"]);

  for (const name of ["web", "blip"]) rmSync(home.path(`${name}.down`));
  appendFileSync(home.path("app.txt"), "ERROR disk is slow\n");
  second.status = 503;
  await at(10, ["run"], { code: 1 });

  const key = "a-key-of-some-length";
  const ping = { REQUEST_METHOD: "GET", PATH_INFO: `/${key}/remote/fail`, QUERY_STRING: "create=1" };
  await at(11, ["receive"], { env: { ...ping, HEARTBEAT_PING_KEY: key } });

  moveConfig(home, home.workspace, `${WRITTEN_IN}/config`);
  const onlyNew = { recursive: true, force: false, errorOnExist: true };
  cpSync(home.workspace, `${folder}/config`, onlyNew);
  cpSync(home.dir, `${folder}/records`, onlyNew);
}
