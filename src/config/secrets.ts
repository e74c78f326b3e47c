/** Which parts of a config must never be shown. */
import type { Content } from "../schema/content.ts";
import type { Env } from "../system/command.ts";
import { hideByForm, isPath, isSecretVariable } from "../text/secret-forms.ts";
import { quoteWord } from "../text/shell.ts";
import { loginIn, URL_PASSWORD } from "../text/url.ts";

/** Config keys, and also the names of headers, variables and query parameters. */
const SECRET_NAME =
  /pass(word|wd|phrase)|^pass$|token|secret|key$|auth(?!or$)|cookie|^sig(nature)?$|^deadman_url$|^report_to$/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && name !== "conversation_token";
}

/**
 * The secrets in the value of a key, going by its name and by what its type says that it holds. Every channel's URL is
 * one, since for most services it is the only one.
 */
export function secretsOfKey(key: string, value: string, content: Content | undefined, inChannel = false): string[] {
  const written = content === "shell" || content === "payload" ? secretsWrittenInto(value) : [];
  return [...written, ...secretsIn(key, value, content === "secret" || (inChannel && /^urls?$/.test(key)))];
}

/** The whole value if it is a secret, and the secret parts of the URLs in it. */
export function secretsIn(key: string, value: string, isSecret: boolean): string[] {
  const isWhollySecret = isSecret || isSecretName(key);
  const found = isWhollySecret ? [value, value.replace(/^(Bearer|Basic|Token)\s+/i, "")] : [];
  if (!isWhollySecret && !/[@?]/.test(value)) return found;
  for (const [, , password = ""] of value.matchAll(URL_PASSWORD)) if (password.includes("/")) found.push(password);
  for (const [address] of value.matchAll(/\b\w+:\/\/[^\s"']+/g)) {
    if (!URL.canParse(address)) continue;
    const url = new URL(address);
    const { href, password, pathname, search, searchParams } = url;
    if (password) found.push(password, loginIn(url).password);
    for (const [name, parameter] of searchParams)
      if (isSecretVariable(name, parameter) || (isSecretName(name) && parameter.length > 3)) found.push(parameter);
    // A server that refuses a request often quotes its path.
    const parts = [pathname + search, pathname, pathname.replace(/.*\//, "")].filter((part) => part.length >= 16);
    if (isWhollySecret) found.push(href, ...parts);
  }
  return found;
}

/** `PGPASSWORD=…`, `--token=…`, `mysql -p…`, `"password": "…"` and `Authorization: Bearer …`. */
function secretsWrittenInto(text: string): string[] {
  const pairs = [...text.matchAll(/(?<![\w-])([\w-]+)["']?\s*[=:]\s*["']?(?:Bearer |Basic )?([^\s"'&;,$`]+)/g)];
  // In single quotes, a space or a `$` is part of the value.
  const quoted = [...text.matchAll(/\b(\w+)='([^']*)'/g)];
  const found = [...pairs, ...quoted]
    .filter(([, name = "", value = ""]) => (isSecretName(name) || isSecretVariable(name, value)) && looksSecret(value))
    .map(([, , value = ""]) => value);
  hideByForm(text, (secret) => found.push(secret));
  return found;
}

/** The secrets in a command's arguments. Each may be a variable for `env`, an option, or text for a shell. */
export function secretsOfArguments(args: string[]): string[] {
  const ofEach = args.flatMap((arg) => {
    const [, name = "", value = arg] = /^(\w+)=(.*)/s.exec(arg) ?? [];
    return [...secretsOfVariable(name, value, false), ...secretsWrittenInto(arg)];
  });
  const line = args.map(quoteWord).join(" ");
  return [...ofEach, ...secretsWrittenInto(line.replace(/'(--?[\w-]+=|-p)/g, "$1'"))];
}

/** The secrets that a command takes from variables, as in `mysql -p$DB`, whatever their names. */
export function secretsUsedBy(command: string, env: Env): string[] {
  const filled = command.replace(/\$\{?(\w+)\}?/g, (written, name: string) =>
    Object.hasOwn(env, name) ? (env[name] ?? written) : written,
  );
  return filled === command ? [] : secretsWrittenInto(filled);
}

/** Names that say what a variable holds, and that it is no secret. */
const PLAIN_NAME =
  /(^|_)(host(name)?|server|domain|addr(ess)?|ip|port|stage|env(ironment)?|mode|level|region|zone|tz|lang|locale|version|branch|user(name)?|name|db|database|bucket|service|unit|container|dir|path|home|shell|timeout|interval)$/i;
/** An IPv4 address, this host, a stage and a time zone. */
const PLAIN_VALUE =
  /^(\d{1,3}(\.\d{1,3}){3}([:/]\d+)?|localhost(:\d+)?|production|development|(Africa|America|Asia|Australia|Europe)\/\w+)$/;
const BARE_SITE = /^https?:\/\/[\w.-]+(:\d+)?\/?$/;

function isPlain(name: string, value: string): boolean {
  if (isSecretName(name) || /hook|topic/i.test(name)) return false;
  return PLAIN_VALUE.test(value) || BARE_SITE.test(value) || (PLAIN_NAME.test(name) && !value.includes("://"));
}

/**
 * The secrets in a variable. One that the config uses, or that stands in `env_file`, is `suspect`: it is a secret unless
 * its name or its form shows that it is none.
 */
export function secretsOfVariable(name: string, value: string, suspect: boolean): string[] {
  const isNamedSo = isSecretVariable(name, value);
  // A command may print any part of a key of many lines.
  const whole =
    isNamedSo || (suspect && looksSecret(value) && !isPlain(name, value))
      ? [value, ...value.split("\n").filter(looksSecret)]
      : [];
  return [...whole, ...secretsIn("", value, false)];
}

/** A short value is a secret only by its name or its use, since it would turn up in other text by chance. */
function looksSecret(value: string): boolean {
  return value.length >= 8 && !isPath(value);
}
