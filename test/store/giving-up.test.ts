import { expect, test } from "vitest";
import { hasFailedSince, isGivingUpUntold } from "../../src/core/incidents/actions.ts";
import { parseState } from "../../src/store/state-format.ts";

const attempt = { token: "t", at: 5, number: 1, command: "x", incident: "a", owner: "o", timeout: 1, ok: true };
const alert = { incident: "a", name: "job", since: 1, about: "a", kind: "failing", status: "failed", at: 9 };

function fromVersion2(action) {
  const told = (channel, more) => ({ channel, phase: "alerted", lastAlert: { ...alert, reminders: 0, ...more } });
  const service = {
    ...{ id: "job", name: "job", watchedSince: 0, recent: "f", resultAt: 4 },
    streak: { status: "failed", count: 1, since: 1 },
    incident: { id: "a", since: 1, status: "failed", statusSince: 1, revision: 0, message: "down" },
    subscriptions: [told("told", { items: [], gaveUpAt: 8 }), told("untold", { items: [] })],
    action: { attempts: [{ ...attempt, end: { at: 6, outcome: "exit 0" } }], ...action },
  };
  const file = {
    version: 2,
    origin: "o",
    sequence: 3,
    coverage: [],
    news: [],
    channels: [],
    agents: [],
    services: [service],
  };
  return parseState(JSON.stringify(file)).state.services.get("job");
}

test("an upgrade repeats no giving up, and loses none", () => {
  const service = fromVersion2({ gaveUp: { at: 8, incident: "a", after: "t" } });
  expect(service.subscriptions.map(({ lastAlert }) => isGivingUpUntold(service, lastAlert))).toEqual([false, true]);
  expect(service.action.attempts[0].gaveUp).toBe(true);
});

test.each([true, undefined])("an upgrade keeps whether a job's failure has had its attempt: %s", (isAnswered) => {
  const service = fromVersion2({ isAnswered });
  expect(hasFailedSince(service, service.action.attempts[0])).toBe(!isAnswered);
});
