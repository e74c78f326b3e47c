/** What people bring from other monitors and from habit, and our words for it. Of several, the first that fits counts. */
import { didYouMean } from "../text/text.ts";

const MEANINGS: [foreign: string, ours: string][] = [
  // Types.
  ["http https url web website keyword json-query uptime", "url-health"],
  ["port socket", "tcp"],
  ["icmp", "ping"],
  ["ssl tls cert certificate", "tls-expiry"],
  ["shell script program exec command cmd", "shell-command command"],
  ["file", "file-watch"],
  ["filesystem df", "disk"],
  ["docker podman", "container"],
  ["service unit", "systemd"],
  ["cpu loadavg", "load"],
  ["mem ram", "memory"],
  ["imap email", "mail"],
  ["smtp mail", "email"],
  ["http https", "webhook"],
  // Keys.
  ["interval period frequency", "every max_age"],
  ["cron", "schedule"],
  ["retries maxretries max_retries failure-threshold failure_threshold", "fail_after"],
  ["success-threshold success_threshold", "recover_after"],
  ["keyword contains conditions", "condition"],
  ["status status_code accepted_statuscodes", "expected_status"],
  ["hostname address", "host url"],
  ["ignore_tls ignoretls skip_verify insecure_skip_verify", "insecure"],
  ["resend_interval repeat_interval", "cooldown"],
  ["alerts notify", "channels"],
  ["min", "min_count min_free min_size"],
  ["max", "max_count max_age"],
];

/** The end of a sentence about an unknown type or key. */
export function suggest(word: string, known: string[]): string {
  const meant = MEANINGS.filter(([foreign]) => foreign.split(" ").includes(word.toLowerCase()))
    .flatMap(([, ours]) => ours.split(" "))
    .find((ours) => known.includes(ours));
  return didYouMean(
    meant ?? word,
    known.filter((ours) => ours === meant || !areOpposed(word, ours)),
  );
}

const OPPOSITES = [
  ["min", "max"],
  ["enable", "disable"],
  ["secure", "insecure"],
  ["include", "exclude"],
  ["warn", "fail"],
  ["before", "after"],
  ["match", "nomatch"],
  ["expect", "unexpect"],
  ["follow", "nofollow"],
  ["active", "inactive"],
];

/** "min_age" is two letters from "max_age", and whoever took that advice would get the reverse of what they meant. */
function areOpposed(one: string, other: string): boolean {
  const side = (key: string, pair: string[]): number => {
    const joined = key.toLowerCase().replace(/^not?[_-]/, "no");
    return pair.findIndex((stem) => new RegExp(`(^|[_-])${stem}`).test(joined));
  };
  return OPPOSITES.some((pair) => side(one, pair) + side(other, pair) === 1);
}
