import { expect, test } from "vitest";
import { authority, serveTls } from "../support/authority.ts";
import { ON_NODE, scratchHome } from "../support/home.ts";

/** A private CA, and its server, which notes each path that is asked for. */
async function privateServer() {
  const ca = await authority();
  const paths = [];
  const { url } = await serveTls(await ca.issue(), (request, response) => {
    paths.push(request.url);
    const reply = JSON.stringify({ choices: [{ message: { content: "HEARTBEAT_OK" } }] });
    response.end(request.url === "/calendar" ? "BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n" : reply);
  });
  return { ca, url, paths };
}

test.each([
  ['ca_file = "ca.pem"', ""],
  ['env_file = "env"', "NODE_EXTRA_CA_CERTS=ca.pem"],
  ['env_file = "env"', "SSL_CERT_FILE=ca.pem"],
])("%s %s reaches checks, calendars, agents, channels and deadman_url", async (setting, variable) => {
  const { ca, url, paths } = await privateServer();
  const { cli, write } = scratchHome(`
    settings = { ${setting}, deadman_url = "${url}/ping" }
    agents.main = { type = "openai", url = "${url}", model = "small" }
    channels = [{ type = "webhook", url = "${url}/hook" }]
    checks = [
      { name = "site", type = "url-health", url = "${url}/site", expected_status = 204, trigger = "failed", agent = "main" },
      { name = "diary", type = "calendar-conflicts", source = "${url}/calendar" },
    ]`);
  write("ca.pem", ca.cert);
  write("env", variable);
  expect((await cli(["run"])).stderr).toBe("");
  expect(paths.sort()).toEqual(["/calendar", "/chat/completions", "/hook", "/ping", "/site"]);
});

test("test-alert and doctor notice a CA that only the terminal trusts", async () => {
  const { ca, url, paths } = await privateServer();
  const channel = `[[channels]]\ntype = "webhook"\nurl = "${url}/hook"`;
  const { cli, write } = scratchHome(channel);
  const terminal = { env: { NODE_EXTRA_CA_CERTS: ca.file } };
  const advice = `through NODE_EXTRA_CA_CERTS, which cron will not have. Put ca_file = "${ca.file}" in [settings]`;
  const doctor = async () => (await cli(["doctor", "--json"], terminal)).stdout;
  expect(await cli(["test-alert"], terminal)).toMatchObject({ code: 1, stdout: expect.stringContaining(advice) });
  expect(await doctor()).toContain("NODE_EXTRA_CA_CERTS, which cron will not have");

  write("heartbeat.toml", `[settings]\nca_file = "${ca.file}"\n${channel}`);
  expect((await cli(["test-alert"], terminal)).code).toBe(0);
  expect(await doctor()).not.toContain("NODE_EXTRA_CA_CERTS");
  expect(paths).toEqual(["/hook", "/hook"]);
});

test("validate warns of a ca_file that cannot be read", async () => {
  const { cli, path } = scratchHome('[settings]\nca_file = "gone.pem"');
  const { stdout, stderr } = await cli(["validate"]);
  expect(stdout + stderr).toContain(`cannot read ca_file ${path("gone.pem")}`);
});

// Only Node lets a spy in. It passes over the empty context that a library of got makes as it loads.
test.runIf(ON_NODE)("only a run that speaks TLS makes a context, and all its checks share one", async () => {
  const { ca, url } = await privateServer();
  const { cli, write } = scratchHome();
  const spy = write(
    "spy.cjs",
    `const tls = require("node:tls"), real = tls.createSecureContext;
    tls.createSecureContext = (options) => (options?.ca && console.error("context"), real(options));`,
  );
  const contexts = async (url) => {
    const checks = [1, 2, 3].map((n) => `[[checks]]\nname = "c${n}"\ntype = "url-health"\nurl = "${url}"\n`);
    write("heartbeat.toml", `[settings]\nca_file = "${ca.file}"\n${checks.join("")}`);
    return (await cli(["run"], { env: { NODE_OPTIONS: `--require ${spy}` } })).stderr;
  };
  expect(await contexts(url.replace("https", "http"))).toBe("");
  expect(await contexts(url)).toBe("context\n");
});
