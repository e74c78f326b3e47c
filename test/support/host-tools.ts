/** Stand-ins for systemctl, docker and podman. They refuse what they do not know, and print as the real ones do. */
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** By systemctl(1) and org.freedesktop.systemd1(5). The state is `{ units, userUnits, fault }`. */
function systemctl(args, { units = {}, userUnits = {} }) {
  const options = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  const isUser = options.includes("--user");
  if (isUser && !process.env.XDG_RUNTIME_DIR) return { code: 1, stderr: "Failed to connect to bus: No medium found" };
  const known = isUser ? userUnits : units;
  const [verb, ...names] = args.filter((arg, index) => index > options.length || !arg.startsWith("-"));

  const subStateOf = (unit) => unit.SubState ?? { inactive: "dead", failed: "failed" }[unit.ActiveState] ?? "running";
  if (verb === "list-units") {
    const rows = Object.entries(known)
      .filter(([, { ActiveState }]) => ActiveState !== "inactive")
      .map(([name, unit]) => {
        const bullet = options.includes("--plain") ? "" : unit.ActiveState === "failed" ? "* " : "  ";
        return `${bullet}${name} loaded ${unit.ActiveState ?? "active"} ${subStateOf(unit)} A unit`;
      });
    const legend = options.includes("--no-legend") ? [] : ["UNIT LOAD ACTIVE SUB DESCRIPTION"];
    return { stdout: [...legend, ...rows].join("\n") };
  }
  if (verb !== "show") return { code: 1, stderr: `Unknown command verb ${verb}.` };
  const asked = options.find((arg) => arg.startsWith("--property=")).split(/[=,]/);
  const blocks = names.map((name) => {
    const Id = /\.(service|timer|mount|socket)$/.test(name) ? name : `${name}.service`;
    const service = { Type: "simple", RemainAfterExit: "no", NRestarts: 0, ExecMainCode: 0, ExecMainStatus: 0 };
    const { uptime = 3_600_000, ...own } = known[Id] ?? { LoadState: "not-found", ActiveState: "inactive" };
    const started = Math.round(require("node:os").uptime() * 1e6 - uptime * 1000);
    const properties = {
      InactiveExitTimestampMonotonic: started,
      ...(Id.endsWith(".service") && { ...service, ExecMainStartTimestampMonotonic: started }),
      ...{ Result: "success", Id, LoadState: "loaded", ActiveState: "active" },
      SubState: subStateOf(own),
      ...own,
    };
    return Object.entries(properties).flatMap(([key, value]) => (asked.includes(key) ? `${key}=${value}` : []));
  });
  return { stdout: blocks.map((lines) => lines.join("\n")).join("\n\n") };
}

/** By journalctl(1) and systemd's sd-messages.h. The state is `{ exits }`: for each unit, the codes of its last runs. */
function journalctl(args, { exits = {} }) {
  const unit = args.find((arg) => arg.startsWith("UNIT="))?.slice(5);
  const [failure, restart] = ["d9b373ed55a64feb8242e02dbe79a49c", "5eb03494b6584870a536b337290809b3"];
  const ids = (exits[unit] ?? []).flatMap((code) => (code === 0 ? [restart] : [failure, restart]));
  const asked = ids.filter((id) => args.includes(`MESSAGE_ID=${id}`));
  return { stdout: asked.map((MESSAGE_ID) => JSON.stringify({ MESSAGE_ID })).join("\n") };
}

/** By Docker's container/state.go and Podman's InspectContainerState. The state is `{ containers, exits, fault }`. */
function runtime(args, { containers = {}, exits = {} }, program) {
  const isDocker = program === "docker";
  const all = Object.entries(containers).map(
    ([name, { RestartCount = 0, instance = "", policy = "no", ...state }]) => ({
      Id: require("node:crypto")
        .createHash("sha256")
        .update(name + instance)
        .digest("hex"),
      Name: isDocker ? `/${name}` : name,
      RestartCount,
      HostConfig: { RestartPolicy: { Name: policy } },
      Config: { Env: ["PASSWORD=made-up"] },
      State: {
        ...{ Status: "running", OOMKilled: false, ExitCode: 0, Error: "" },
        ...{ StartedAt: "2020-01-01T00:00:00.123456789Z", FinishedAt: "0001-01-01T00:00:00Z" },
        ...state,
      },
    }),
  );
  if (args.join(" ") === "ps --all --quiet") return { stdout: all.map(({ Id }) => Id.slice(0, 12)).join("\n") };
  if (args[0] === "events") {
    const needed = isDocker ? ["--until=0s", "--filter=event=die"] : ["--stream=false", "--filter=event=died"];
    if (!needed.every((arg) => args.includes(arg))) return { code: 125, stderr: "it would follow for ever" };
    const event = (name, code) =>
      isDocker
        ? { Action: "die", Actor: { Attributes: { name, exitCode: `${code}` } } }
        : { Status: "died", Name: name, ContainerExitCode: code || undefined };
    const events = Object.entries(exits).flatMap(([name, codes]) => codes.map((code) => event(name, code)));
    return { stdout: events.map((each) => JSON.stringify(each)).join("\n") };
  }
  if (args.slice(0, 3).join(" ") !== "container inspect --" || args.length === 3) return { code: 125, stderr: "usage" };

  const find = (name) =>
    all.find(({ Name }) => Name.replace("/", "") === name) ?? all.find(({ Id }) => Id.startsWith(name));
  const names = args.slice(3);
  const refusal = isDocker ? "Error response from daemon: No such container:" : "Error: no such container";
  const missing = names.filter((name) => !find(name)).map((name) => `${refusal} ${name}`);
  return {
    stdout: JSON.stringify(names.map(find).filter(Boolean), null, 4),
    stderr: missing.join("\n"),
    code: missing.length === 0 ? 0 : isDocker ? 1 : 125,
  };
}

function main(answer, program) {
  const fs = require("node:fs");
  const state = JSON.parse(fs.readFileSync(`${__filename}.json`, "utf8"));
  fs.writeFileSync(`${__filename}.env`, JSON.stringify(process.env));
  if (state.fault === "hangs") return setTimeout(() => {}, 60_000);
  const { stdout, stderr, code = 0 } = state.fault ?? answer(process.argv.slice(2), state, program);
  if (stdout) console.log(stdout);
  if (stderr) console.error(stderr);
  process.exitCode = code;
}

/** Puts the program in the folder. Call it again to change what the program sees. */
export function standIn(folder: string, program: "systemctl" | "journalctl" | "docker" | "podman", state: object) {
  const path = join(folder, program);
  writeFileSync(
    path,
    `#!${process.execPath}\n(${main})(${{ systemctl, journalctl }[program] ?? runtime}, "${program}");`,
  );
  chmodSync(path, 0o755);
  writeFileSync(`${path}.json`, JSON.stringify(state));
  return { env: { PATH: folder } };
}
