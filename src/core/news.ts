import { DAY, elapsed } from "./duration.ts";
import type { Notice } from "./notice.ts";
import { policyOf } from "./rules.ts";
import { type CheckState, type Draft, type Finding, newId, type Scene, type Service } from "./state.ts";

/** Beyond this a dead channel's queue drops its oldest news, which the notifications log still has. */
const MOST_QUEUED = 1000;
const MOST_FINDINGS = 100;

/** Queues news, and returns its notice. `target` is `last`, `none` or a channel; absent, all that take news. */
export function addNews(draft: Draft, service: Service, message: string, target?: string): Notice {
  const { state, now, journal } = draft;
  const notice: Notice = {
    id: newId(draft),
    kind: "news",
    name: service.name,
    status: service.streak?.status ?? "ok",
    message,
    since: now,
  };
  const to = recipients(draft, service.id, target);
  journal.notices.push(notice);
  if (to.length > 0) state.news = [...state.news, { service: service.id, notice, to }].slice(-MOST_QUEUED);
  return notice;
}

export function recipients({ rules, state }: Scene, id: string, target?: string): string[] {
  const takers = rules.channels
    .filter(({ audience, minStatus }) => audience === "people" && minStatus !== "failed")
    .map(({ name }) => name);
  if (target !== undefined && target !== "last") return takers.filter((name) => name === target && target !== "none");
  const routed = takers.filter((name) => policyOf(rules, id).channels?.includes(name) ?? true);
  const deliveredAt = (name: string): number => state.channels.get(name)?.deliveredAt ?? 0;
  const last = routed.filter(deliveredAt).sort((a, b) => deliveredAt(b) - deliveredAt(a))[0];
  return target === "last" && last !== undefined ? [last] : routed;
}

export function recentFindings(check: CheckState | undefined, now: number): Finding[] {
  return check?.findings?.filter(({ at }) => elapsed(at, now) < DAY) ?? [];
}

/** Remembers an agent's finding, unless it repeats one from the last day. Returns whether it is new. */
export function addFinding(check: CheckState, text: string, now: number): boolean {
  const plain = (finding: string): string => finding.toLowerCase().replace(/\s+/g, " ").trim();
  const recent = recentFindings(check, now);
  const isNew = !recent.some((finding) => plain(finding.text) === plain(text));
  check.findings = (isNew ? [...recent, { at: now, text }] : recent).slice(-MOST_FINDINGS);
  return isNew;
}
