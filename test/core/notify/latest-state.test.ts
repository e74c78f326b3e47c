import { expect, test } from "vitest";
import { emptyState } from "../../../src/core/model/state.ts";
import { latestState } from "../../../src/core/notify/latest-state.ts";

const copy = (origin, sequence, ...services) => ({
  ...emptyState(origin),
  sequence,
  services: new Map(services.map((service) => [service.id, service])),
});

test("of the copies of one state the latest counts, and on a tie the one in its own folder", () => {
  const [own, earlier, same, later] = [5, 4, 5, 6].map((sequence) => copy("a", sequence));
  expect(latestState(own, later)).toEqual(later);
  expect(latestState(own, earlier)).toBe(own);
  expect(latestState(own, same)).toBe(own);
  expect(latestState(own, undefined)).toBe(own);
  expect(latestState(undefined, earlier)).toBe(earlier);
});

test("a fallback that was begun from nothing adds what it told, once", () => {
  const [pager, chat] = ["pager", "chat"].map((channel) => ({ channel, phase: "alerted" }));
  const mute = { since: 1, until: 2 };
  const db = { id: "db", subscriptions: [chat] };
  const own = copy("a", 5, db, { id: "web", mute, subscriptions: [pager, { ...chat, phase: "cleared" }] });
  const fallback = copy("b", 9, { id: "db", subscriptions: [] }, { id: "web", subscriptions: [chat] });
  const merged = latestState(own, fallback);
  expect([...merged.services.values()]).toEqual([db, { id: "web", mute, subscriptions: [pager, chat] }]);
  expect(latestState(merged, fallback)).toBe(merged);
});

test("an attempt or a call that was saved while another run went on in a fallback stays counted", () => {
  const [own, fallback] = [5, 6].map((sequence) => ({ ...emptyState("a"), sequence }));
  const action = { attempts: [{ token: "first" }] };
  own.services.set("web", { id: "web", recent: "f", action });
  fallback.services.set("web", { id: "web", recent: "ff" });
  own.agents.set("main", { attempts: [{ token: "second" }] });
  fallback.agents.set("main", { attempts: [{ token: "first" }] });
  expect(latestState(own, fallback).agents.get("main").attempts).toEqual([{ token: "second" }]);
  expect(latestState(own, fallback).services.get("web")).toEqual({ id: "web", recent: "ff", action });
});
