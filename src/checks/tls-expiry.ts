import type { X509Certificate } from "node:crypto";
import { STATUSES, type Status } from "../core/model/result.ts";
import { choice, flag, number, optional, port, type Values } from "../schema/fields.ts";
import { formatEndpoint, host } from "../schema/host.ts";
import { clientConflict, clientKeys, family, trustKeys } from "../schema/trust.ts";
import { describeDistrust, describeNetworkError, networkFailure } from "../system/network-errors.ts";
import { loadTls } from "../system/tls.ts";
import { DAY, formatDuration, SECOND } from "../time/duration.ts";
import { formatLocal, formatUtc } from "../time/zone.ts";
import { defineCheck } from "./check-type.ts";
import { authoritiesOf, expiryOf, shakeHands } from "./tls/handshake.ts";
import { STARTTLS } from "./tls/starttls.ts";

/** The default thresholds are meant for a certificate of 90 days, and shrink with a shorter one. */
const USUAL = { lifetime: 90 * DAY, warn: 21 * DAY, fail: 7 * DAY };

const keys = {
  host: host("The host's name or address."),
  port: optional(port("Default: 443, or the usual port of the protocol in starttls.")),
  starttls: optional(choice(["smtp", "imap", "postgres"], "The protocol of a port that starts without TLS.")),
  warn_days: optional(number("Degraded with fewer days left. Default: 21, or less for a short-lived certificate.")),
  fail_days: optional(number("Failed with fewer days left. Default: 7, or less for a short-lived certificate.")),
  ca_file: trustKeys.ca_file,
  insecure: optional(flag("Look at the expiry alone, whoever signed the certificate and for whatever name.")),
  ...clientKeys,
  family,
};

export const tlsExpiry = defineCheck({
  type: "tls-expiry",
  summary: "A server's certificate is valid, and not about to expire",
  pool: "network",
  timeout: 10 * SECOND,
  keys,
  conflict: clientConflict,
  prepare: (_, trust) => loadTls(trust).then(authoritiesOf),

  async probe(check, context) {
    const { host, starttls, port = starttls ? STARTTLS[starttls].port : 443, servername: name = host } = check;
    const { now, zone, trust, excerpt } = context;
    const endpoint = formatEndpoint(host, port);
    const circumstances = { trust, name, family: check.family };
    const tls = await loadTls(trust);
    const { links, isAnchored, distrust } = await shakeHands({ ...check, port, name }, tls, context).catch((error) => {
      throw networkFailure(`${endpoint}: ${describeNetworkError(error, circumstances)}`, error);
    });

    // Without the root there is no telling whether clients need an expired cross-signature, and mostly they do not.
    const needed = links.filter((link, index) => index === 0 || isAnchored || expiryOf(link) > now);
    const { link, status, left } = needed.map((link) => judge(link, check, now)).reduce(moreUrgent);
    const days = Math.floor(left / DAY);
    const { subject, issuer } = namesOf(link, excerpt);
    const seen = {
      value: `${days}`,
      measure: { amount: days, unit: "days" },
      details: { subject, issuer, expires: formatUtc(now + left), days_left: days },
    };

    const which = link === links[0] ? `the certificate of ${endpoint}` : `"${subject}" in the chain of ${endpoint}`;
    const date = formatLocal(now + left, zone);
    if (left < 0)
      return { ...seen, status: "failed", message: `${which} expired ${formatDuration(-left)} ago (${date})` };
    const expiry = `expires in ${formatDuration(left)} (${date})`;
    if (distrust === undefined || check.insecure) return { ...seen, status, message: `${which} ${expiry}` };
    const fault = describeDistrust(distrust, circumstances) ?? `is not trusted (${distrust})`;
    return { ...seen, status: "failed", message: `the certificate of ${endpoint} ${fault}; it ${expiry}` };
  },
});

interface Verdict {
  link: X509Certificate;
  status: Status;
  left: number;
}

function judge(link: X509Certificate, { warn_days, fail_days }: Values<typeof keys>, now: number): Verdict {
  const left = expiryOf(link) - now;
  const scale = Math.min(1, (expiryOf(link) - Date.parse(link.validFrom)) / USUAL.lifetime);
  const isBelow = (days: number | undefined, usual: number): boolean =>
    left < (days === undefined ? usual * scale : days * DAY);
  const status = isBelow(fail_days, USUAL.fail) ? "failed" : isBelow(warn_days, USUAL.warn) ? "degraded" : "ok";
  return { link, left, status };
}

function moreUrgent(a: Verdict, b: Verdict): Verdict {
  const rank = ({ status }: Verdict): number => STATUSES.indexOf(status);
  return (rank(b) - rank(a) || a.left - b.left) > 0 ? b : a;
}

function namesOf(link: X509Certificate, excerpt: (text: string) => string): { subject: string; issuer: string } {
  const { subject, issuer, subjectaltname } = link.toLegacyObject();
  return {
    subject: excerpt(`${subject?.CN ?? subjectaltname ?? subject?.O ?? ""}`),
    issuer: excerpt(`${issuer?.CN ?? issuer?.O ?? ""}`),
  };
}
