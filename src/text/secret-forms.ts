/**
 * Secrets that are known by their name or their form, in any text. Each pattern starts at a fixed word or sign, and reads
 * a stretch of text once or only a bounded way, so the time is linear.
 */
import { anyOf } from "./patterns.ts";
import { URL_PASSWORD } from "./url.ts";

export const REDACTED = "[redacted]";

/** The ends of names that mean a secret. */
const SURE_NAME = anyOf([
  /password|passwd|passphrase|token|secret/,
  /(?:api|access|private|secret|license|encryption)[_-]?key|key_base/,
  // DB_PASS and SSHPASS, but not BYPASS or SSH_ASKPASS.
  /(?:[_.]|ssh|db|pg)(?:pass|pwd)|_pw/,
]);
/** These also end SORT_KEY and SMTP_AUTH. */
const LIKELY_NAME = /(?<!by|com|sur|ask)pass|_(?:pat|key|auth|credentials?|salt|pin)|webhook(?:_url)?/;
const ENDS_SURE = new RegExp(`(?:${SURE_NAME.source})$`, "i");
const ENDS_LIKELY = new RegExp(`(?:${LIKELY_NAME.source})$`, "i");

const SWITCH = /^(true|false|yes|no|on|off|none|null|nil|undefined|[01]?)$/i;
/** Nobody keeps a key in a file such as /hunter2. */
const WORD_AFTER_SLASH = /^\/[^/.]*$/;
/** Only text that a shell has yet to read has these. In a variable's value, a `$` is just a character. */
const EXPANSION = /^(\$([{(]|[A-Z][A-Z\d_]*\b)|`)/;

/** Whether it is named as people name secrets, and holds no switch or path. */
export function isSecretVariable(name: string, value: string): boolean {
  const isNamedSo =
    ENDS_SURE.test(name) || (ENDS_LIKELY.test(name) && (/pass$/i.test(name) || /.{8}|\d\D|\D\d/s.test(value)));
  return isNamedSo && mayBeSecret(value);
}

export function isSwitch(value: string): boolean {
  return SWITCH.test(value);
}

function mayBeSecret(value: string): boolean {
  return !isSwitch(value) && (!isPath(value) || WORD_AFTER_SLASH.test(value));
}

/** One base64 secret in 64 starts with a slash. Two fifths of its characters are capitals, and few of a path's are. */
export function isPath(value: string): boolean {
  if (!/^(~|\.\.?)?\//.test(value)) return false;
  const mayBeBase64 = /^[A-Za-z\d+/\n]{16,}=*$/.test(value) && !/^\/(Users|Volumes|home|mnt|media)\//.test(value);
  return !mayBeBase64 || (!/[+=]/.test(value) && value.replace(/[^A-Z]/g, "").length < value.length / 6);
}

interface Form {
  /** A cheap test that most messages fail, so that the pattern is seldom even compiled. */
  hint: RegExp;
  /** What stands before the secret, and stays. Neither this nor `secret` has a capturing group. */
  lead: string;
  secret: string;
  flags?: string;
  isSecret?(value: string, lead: string): boolean;
}

const QUOTED = /'[^'\n]{0,4096}'|"(?:\\.|[^"\\\n]){0,4096}"|\\"[^"\n]{0,4096}"/.source;
/** A quote that is never closed is of a line that was cut. */
const WORD = `${QUOTED}|["']?[^\\s"'&;]+`;
const NAME = `(?:${SURE_NAME.source})`;
const NAME_HINT = /pass|pw|token|secret|key/i;
/** What programs say of a secret, as in "token: expired". */
const VERDICT = /^(\W*|(\w+(ed|ing)|invalid|empty|unset|set|ok|wrong|incorrect|unknown|error|timeout|EOF|yes|no)\W*)$/i;

/** An option whose meaning depends on the program. */
function option(programs: RegExp, flag: string, isSecret?: Form["isSecret"]): Form {
  const lead = `[ \\t](?=${flag})(?<=\\b(?:${programs.source})\\b[^\\n|;&]{1,300})(?:${flag})`;
  return { hint: programs, lead, secret: `(?!-)(?:${WORD})`, isSecret };
}

const FORMS: Form[] = [
  {
    hint: /PRIVATE KEY/,
    lead: "-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\\s*",
    secret: /(?:[\w+/=\s\\:,]|-(?!-))+/.source,
    isSecret: () => true,
  },
  // A token that stands in a URL in place of the user.
  { hint: /@/, lead: "://", secret: "[\\w.~%-]{16,512}(?=@)" },
  {
    hint: /authorization|cookie/i,
    lead: /(?:authorization|cookie)\\?["']?: ?\\?["']?(?:(?:Bearer|Basic|Token|Bot|ApiKey) )?/.source,
    secret: /[^\s"'\\;]+(?:; ?[\w.-]+=[^\s"'\\;]*)*/.source,
    flags: "i",
    isSecret: (value, lead) => /\w $/.test(lead) || /[\d=]|[a-z][A-Z]|\w{16}/.test(value),
  },
  {
    hint: /bearer/i,
    lead: "\\bBearer +",
    secret: /[\w.~+/-]+=*/.source,
    flags: "i",
    isSecret: (value) => /\d|[a-z][A-Z]|\w[._-]\w|\w{16}|^[A-Z]{6,}$/.test(value) && !/^\w+=$/.test(value.slice(0, 12)),
  },
  // password=…, ?token=…, password = "…" and "password" => "…"
  { hint: NAME_HINT, lead: `${NAME}(?:=(?![=>])|["']? ?=> ?| = )`, secret: WORD, flags: "i" },
  // "password": "…", and password: "…"
  {
    hint: NAME_HINT,
    lead: `${NAME}\\\\?["']? ?: ?`,
    secret: QUOTED,
    flags: "i",
    isSecret: (value) => /\w/.test(value),
  },
  { hint: NAME_HINT, lead: `${NAME}": ?`, secret: '\\d+|"[^"\\s]+', flags: "i" },
  // A line of YAML or a header, but not "/etc/passwd: Permission denied" or "bad token: signature is wrong".
  {
    hint: NAME_HINT,
    lead: `${NAME}(?<!/passwd|(?:unexpected|unknown) token): +`,
    secret: /[^\s"']+(?=[ \t\r]*(?:$|["']))|(?=[^\s"']{0,200}\d)[^\s"']{5,}/.source,
    flags: "im",
    isSecret: (value) => !VERDICT.test(value) && mayBeSecret(value),
  },
  // XML, and a URL inside another's query.
  { hint: /<\//, lead: `<[\\w:.-]{0,40}${NAME}>`, secret: "[^<\\n]{1,4096}(?=</)", flags: "i" },
  { hint: /%3D/i, lead: `${NAME}%3D`, secret: "(?:(?!%26)[^\\s\"'&;])+", flags: "i" },
  // As `env` and `set -x` print a variable.
  {
    hint: /[A-Z]=/,
    lead: `\\b[A-Z][A-Z\\d_]{0,100}=(?<=(?:${LIKELY_NAME.source.toUpperCase()})=)`,
    secret: WORD,
    isSecret: (value, lead) => isSecretVariable(lead.slice(0, -1), value),
  },
  {
    hint: /[?&]/,
    lead: "[?&](?:key|auth|pass|pwd?|jwt|sig|[\\w-]{0,20}signature)=",
    secret: "[^\\s\"'&;]+",
    flags: "i",
  },
  {
    hint: /--[a-z]/,
    lead: `(?<![\\w-])--(?:[a-z]{1,20}-){0,3}(?:${NAME}|pass)(?<!-(?:no|ask|with|skip)-\\w{1,12}) +`,
    secret: `(?![-<])(?:${WORD})`,
    isSecret: (value) => !/^(is|or|and|to|option|flag|argument|requires?d?|must)$/.test(value) && mayBeSecret(value),
  },
  option(/mysql\w*|mariadb[\w-]{0,10}|7za?/, "-p"),
  option(/sshpass(?= -p)|mongo(?:sh|dump|restore|export)?|(?:docker|podman) login/, "-p ?"),
  option(/(?:redis|valkey)-cli/, "-a "),
  option(/ldap(?:search|add|modify|whoami)/, "-w ?"),
  option(/ipmitool|mosquitto_[ps]ub|sqlcmd/, "-P ?"),
  option(/curl|smbclient/, `(?:-[a-zA-Z]{0,6}[uU] ?|--(?:proxy-)?user[ =])["']?[^\\s:%"']{0,100}[:%]`),
  // Keys that their issuers mark: GitHub, GitLab, Slack, OpenAI and Anthropic, Stripe, AWS, Google, npm, and any JWT.
  {
    hint: /gh[pousr]_|github_pat_|glpat-|xox|[sr]k[-_]|A[KS]IA|AIza|npm_|eyJ/,
    lead: "(?<![\\w-])",
    secret: anyOf([
      /(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_)[\w-]{16,}/,
      /(?:sk-|AIza|npm_)(?=[\w-]{0,60}[A-Z])(?=[\w-]{0,60}\d)[\w-]{30,}/,
      /A[KS]IA[A-Z\d]{16}\b/,
      /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
    ]).source,
  },
  {
    hint: /slack|discord|telegram/,
    lead: /hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot/.source,
    secret: "[\\w:/-]{16,}",
  },
];

const compiled = new Map<Form, RegExp>();

/** `found` is given each secret that is hidden. */
export function hideByForm(text: string, found?: (secret: string) => void): string {
  let rest = text.includes("@") ? text.replace(URL_PASSWORD, `$<user>${REDACTED}@`) : text;
  for (const form of FORMS) {
    if (!form.hint.test(rest)) continue;
    const { lead, secret, flags = "", isSecret = mayBeSecret } = form;
    const pattern = compiled.get(form) ?? new RegExp(`(${lead})(${secret})`, `g${flags}`);
    compiled.set(form, pattern);
    rest = rest.replace(pattern, (whole, before: string, written: string) => {
      const [, quote = "", value = written] = /^(\\?["'])(.*)\1$/s.exec(written) ?? [];
      const isReference = quote !== "'" && EXPANSION.test(value);
      if (isReference || value.replace(/^["']/, "").startsWith(REDACTED) || !isSecret(value, before)) return whole;
      found?.(value);
      // JSON stays JSON.
      return before + (/: ?$/.test(before) ? quote + REDACTED + quote : REDACTED);
    });
  }
  return rest;
}
