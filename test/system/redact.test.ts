import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";
import { redactor } from "../../src/system/redact.ts";
import { scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";

const redact = redactor([]);

test.each([
  ["postgres://app:ab/cd+ef==@db/shop", "postgres://app:[redacted]@db/shop"],
  ["redis://:/a/b@cache:6379", "redis://:[redacted]@cache:6379"],
  ["smtp://me@example.org:7/x@mail", "smtp://me@example.org:[redacted]@mail"],
  ["https://me:p@ss@example.org/@you", "https://me:[redacted]@example.org/@you"],
  ["https://me:a/b@example.org/@you", "https://me:[redacted]@example.org/@you"],
  ["https://0123456789abcdef@example.org", "https://[redacted]@example.org"],
])("the login in %s is hidden", (url, shown) => {
  expect(redact(`cannot reach ${url} now`)).toBe(`cannot reach ${shown} now`);
});

test.each([
  "https://example.org:8443/@you",
  "http://[::1]:8080/@you",
  "http://localhost:$PORT/@you",
  "https://example.org/a:b/@you",
])("%s has no login", (url) => {
  expect(redact(url)).toBe(url);
});

test("a password with a slash is known apart from its URL, and gets into no name", () => {
  const text = `[[checks]]
    name = "db-{item}"
    for_each = ["postgres://app:ab/cd+ef@db/shop"]
    type = "shell-command"
    command = "psql {item}"`;
  const config = parseConfig("/h.toml", [{ path: "/h.toml", text }], {});
  expect(config.redact("bad password ab/cd+ef")).toBe("bad password [redacted]");
  expect([...config.checks.keys()]).toEqual(["db-db-shop"]);
});

const redactWith = (env, text = "") => parseConfig("/h.toml", [{ path: "/h.toml", text }], env).redact;

test.each([
  ["AWS_SECRET_ACCESS_KEY", "/K7MDENG/bPxRfiCYEXAMPLEKEY"],
  ["API_TOKEN", "/q3zk/8w+1mfo0aa7yhx2e=="],
  ["DB_PASSWORD", "/hunter2"],
  ["DB_PASSWORD", "$Ecret-1234"],
  ["SSHPASS", "sshsecret99"],
])("%s=%s is a secret, in the environment and in output", (name, value) => {
  expect(redactWith({ [name]: value })(`got ${value}`)).toBe("got [redacted]");
  expect(redact(`+ ${name}='${value}'`)).toBe(`+ ${name}=[redacted]`);
});

test.each([
  ["PASSWORD_FILE", "/run/secrets/x"],
  ["DB_PASSWORD", "/run/secrets/dbPassword"],
  ["SSH_KEY", "/home/u/.ssh/id"],
  ["SSH_KEY", "/Volumes/NAS/Keys/CI"],
  ["TLS_KEY", "/server.pem"],
  ["TLS_KEY", "./keys/server"],
  ["SSH_ASKPASS", "ksshaskpass"],
  ["CACHE_BYPASS", "always"],
])("%s=%s stays readable", (name, value) => {
  expect(redactWith({ [name]: value })(`${name}=${value}`)).toBe(`${name}=${value}`);
});

test("a reference to a variable stays readable, but a value that looks like one is a secret", () => {
  expect(redact('PGPASSWORD="$DB_PW" psql')).toBe('PGPASSWORD="$DB_PW" psql');
  expect(redactWith({ DB_PASSWORD: "$ECRET99" })("got $ECRET99")).toBe("got [redacted]");
});

test("a value in single quotes in a check's command is hidden whole", () => {
  const text = `[[checks]]\nname = "a"\ntype = "shell-command"\ncommand = "SSHPASS='$Ecret 1234' sshpass -e ssh db"`;
  expect(redactWith({}, text)("got $Ecret 1234")).toBe("got [redacted]");
});

test.each([
  [["env", "PGPASSWORD=in$line secret1", "sh", "-c", 'echo "bad $PGPASSWORD"; exit 1']],
  [["sh", "-c", "export PGPASSWORD=inlinesecret1; echo bad $PGPASSWORD >&2; exit 1"]],
])("a secret in the job %j is neither stored nor sent", async (command) => {
  const hook = await receiver();
  const { cli, record } = scratchHome(hook.toml());
  const { stdout, stderr } = await cli(["exec", "job", "--", ...command]);
  await cli(["run"]);
  expect(stdout + stderr).toContain("secret1");
  expect(hook.notices()).toMatchObject([{ message: expect.stringContaining("bad [redacted]") }]);
  expect(JSON.stringify(record("job")) + (await cli(["runs", "job", "--json"])).stdout).not.toContain("secret1");
});

test("a secret of 100 kB is hidden too", () => {
  const secret = Array.from({ length: 20_000 }, (_, n) => 10_000 + n).join("");
  expect(redactor([secret])(`got ${secret}.`)).toMatch(/^got (\[redacted\])+\.$/);
});

test.each([
  "mysql -u root -p% shop",
  "sshpass -p % ssh db",
  "redis-cli -h db -a % ping",
  "curl -fsS -u a:% https://example.org",
  "curl --user 'a:%' https://example.org",
  "restore --db-password % --force",
  "GET /a?page=2&token=%&b=1 HTTP/1.1",
  "GET /a?key=% HTTP/1.1",
  "Authorization: Bearer % refused",
  "authorization: Basic %",
  "sent Bearer % to it",
  "X-Api-Key: %",
  "user=a password=% db=shop",
  "password = %",
  '{"user":"a","password":"%"}',
  '{"client_secret": "%", "a": 1}',
  '"{\\"password\\":\\"%\\"}"',
  "{'password': '%'}",
  "  password: %\n  user: a",
  "STRIPE_KEY=% run",
  "Cookie: %",
])("the secret in %j is hidden, and nothing else", (text) => {
  const hidden = text.replace("%", "[redacted]");
  expect(redact(text.replace("%", "s3cr3t"))).toBe(hidden);
  expect(redact(hidden)).toBe(hidden);
});

test.each([`ghp_${"aB3".repeat(12)}`, `AKIA${"A1".repeat(8)}`, "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln"])(
  "%s is a secret by its form",
  (key) => expect(redact(`got ${key} back`)).toBe("got [redacted] back"),
);

test.each([
  "Access denied for user 'a'@'db' (using password: YES)",
  'password authentication failed for user "a"',
  "cat: /etc/passwd: Permission denied",
  "invalid token: signature is wrong",
  "token: expired",
  "SyntaxError: Unexpected token: foo",
  'WWW-Authenticate: Bearer realm="a"',
  "the Bearer token is missing",
  "authorization: denied by policy",
  "pass=12 fail=0 tokens=120 max_tokens=5 primary_key=customer_id SORT_KEY=name",
  "mkdir -p /a; ssh -p 22 db; docker run -u 1000:1000 -p80:80 a",
  "mysql -p shop; mysql -P3306 --port 3306",
  "psql --no-password shop; the --token option is required",
  '{"password": null, "token": ""}',
  "disk-usage-of-the-Second-volume-on-host-12 is at 91%",
])("%j is left alone", (text) => expect(redact(text)).toBe(text));

test("a variable is a secret by its name or its use at any length, and else unless it is plainly none", () => {
  const env = { DB_HOST: "127.0.0.1", STAGE: "production", DB_PASSWORD: "ab1", ODD: "swordfish", M: "zq7" };
  const command = `echo \${DB_HOST} \${STAGE} \${ODD}`;
  const text = `[[checks]]\nname = "a"\ntype = "tcp"\nhost = "db"\nport = 1\nsend = "${command}"\non_fail = "mysql -p$M; curl -u a:xy9z b"`;
  expect(redactWith(env, text)("127.0.0.1 production ab1 slab1 swordfish zq7 xy9z")).toBe(
    "127.0.0.1 production [redacted] slab1 [redacted] [redacted] [redacted]",
  );
});

test.each([
  ["--password made-up1", "--password [redacted]"],
  ["<db:Password>made up</db:Password>", "<db:Password>[redacted]</db:Password>"],
  ["?next=%2Fa%3Ftoken%3Dmade-up1%26page%3D2", "?next=%2Fa%3Ftoken%3D[redacted]%26page%3D2"],
  ["usage: login <user> <password> [host]", "usage: login <user> <password> [host]"],
])("%s is shown as %s", (text, shown) => {
  expect(redactor([])(text)).toBe(shown);
});
