import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { checkIn } from "../support/agents.ts";
import { scratchFolder, scratchHome } from "../support/home.ts";

const trial = spawnSync("bwrap", ["--ro-bind", "/", "/", "--unshare-all", "--proc", "/proc", "true"]);
const kernelRefuses = !trial.error && trial.status !== 0;

const agent = (command) => `${checkIn()}[agents.main]\ntype = "command"\nsandbox = true\ncommand = '''${command} '''\n`;

test.skipIf(kernelRefuses)("in real bwrap an agent can neither read heartbeat's files nor add a check", async () => {
  const tries = "cat secrets.env heartbeat.toml; ls -A ~/.heartbeats; mkdir heartbeat.d; touch ~/escaped";
  const home = scratchHome(`[settings]\nenv_file = "secrets.env"\n${agent(`{ ${tries}; } 2>/dev/null; head -c 4`)}`);
  home.write("secrets.env", "A=short");
  expect((await home.cli(["run"])).stdout).toMatch(/check-in: This\n$/);
  expect([existsSync(home.path("heartbeat.d")), existsSync(`${home.home}/escaped`)]).toEqual([false, false]);
});

test.skipIf(kernelRefuses)("it can write in a workspace of its own", async () => {
  const home = scratchHome(`[settings]\nworkspace = "~/desk"\n${agent("echo noted > notes; echo HEARTBEAT_OK")}`);
  home.write(`${home.home}/desk/HEARTBEAT.md`, "- Take notes");
  await home.cli(["run"]);
  expect(home.read(`${home.home}/desk/notes`)).toBe("noted\n");
});

test.skipIf(kernelRefuses)(
  "a socket in /tmp is out of its reach, and it has a /tmp and a /run of its own",
  async () => {
    const folder = scratchFolder();
    const server = createServer((socket) => socket.end()).listen(`${folder}/socket`);
    onTestFinished(() => void server.close());
    const connect = `node -e 'net.connect("${folder}/socket", () => console.log("reached")).on("error", (e) => console.log(e.code))'`;
    const news = async (toml) => (await scratchHome(toml).json(["check", "check-in"])).news;
    expect(await news(agent(connect).replace("sandbox = true", ""))).toBe("reached");
    expect(await news(agent(`${connect}; stat -f -c %T /run /tmp; test -w /run -a -w /tmp`))).toBe(
      "ENOENT\ntmpfs\ntmpfs",
    );
  },
);

test.skipIf(kernelRefuses)("of Claude Code's files only the login can be written", async () => {
  const home = scratchHome(`${checkIn()}[agents.main]\ncommand = "~/bin/claude"\nsandbox = true`);
  const files = [".claude/settings.json", ".claude.json", ".claude/.credentials.json"].map(
    (name) => `${home.home}/${name}`,
  );
  for (const file of files) home.write(file, "old\n");
  const script = `#!/bin/sh
for file in ~/.claude/settings.json ~/.claude.json; do (echo new > "$file") 2>/dev/null; done
cd "$CLAUDE_CONFIG_DIR" && mkdir .claude.json.lock && echo new > settings.json && echo new >> .credentials.json || exit
echo '{"type":"result","subtype":"success","result":"HEARTBEAT_OK"}'`;
  home.write(`${home.home}/bin/claude`, script, 0o700);
  expect(await home.json(["check", "check-in"])).toMatchObject({ status: "ok" });
  expect(files.map((file) => home.read(file))).toEqual(["old\n", "old\n", "old\nnew\n"]);
});

test.skipIf(kernelRefuses)("with tools it is on by default, and hides the home but for the workspace", async () => {
  const news = async (keys) => {
    const block = `type = "command"\ncommand = "~/agent/ask"\nworkspace = "~/desk"\ntools = ["Read"]\n${keys}`;
    const home = scratchHome(`${checkIn()}[agents.main]\n${block}`);
    home.write(`${home.home}/agent/ask`, "#!/bin/sh\ncat notes ~/.ssh/key 2>/dev/null; true", 0o700);
    home.write(`${home.home}/desk/notes`, "notes ");
    home.write(`${home.home}/.ssh/key`, "key");
    return (await home.json(["check", "check-in"])).news;
  };
  expect([await news(""), await news("sandbox = false")]).toEqual(["notes", "notes key"]);
});
