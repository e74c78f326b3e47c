import { choice, oneOrMore, optional, text } from "../schema/fields.ts";
import { type Env, loadExeca } from "../system/command.ts";
import { isGlob } from "../text/patterns.ts";
import { inBrackets, listSome, plural } from "../text/text.ts";
import { MINUTE, SECOND } from "../time/duration.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { type Container, currentOnes, endingsReader, inspect, listIds } from "./host/container-runtime.ts";
import { hasTool } from "./host/run-tool.ts";
import { findRestartLoops, type Loops, matchesAny, recall, type Sighting, summarize } from "./host/supervised.ts";

export const RUNTIMES = ["docker", "podman"] as const;
/** Shorter ids are not taken, since "db" is the start of one id in 256. */
const SHORT_ID = 12;

export const container = defineCheck({
  type: "container",
  summary: "Containers are running and healthy",
  pool: "local",
  timeout: 30 * SECOND,
  keys: {
    container: optional(
      oneOrMore(text("A container that must run, or a glob. Default: none may be unhealthy or restarting.")),
    ),
    ignore: optional(
      oneOrMore(text("A container to leave out, or a glob. One that is named in full is never left out.")),
    ),
    runtime: optional(choice(RUNTIMES, "The program to ask. Default: docker, or podman if only that is installed.")),
  },
  programs: ({ runtime }) => [runtime ?? installedRuntime(process.env)],
  prepare: loadExeca,

  async probe({ container: named, ignore = [], runtime: chosen }, context) {
    const runtime = chosen ?? installedRuntime(context.env);
    const asked = named && !named.some(isGlob) ? named : await listIds(runtime, context);
    const all = await inspect(runtime, asked, context);
    const isIgnored = matchesAny(ignore);
    const watched = currentOnes(all.filter(({ name, fullName }) => !isIgnored(name) && !isIgnored(fullName)));
    const groups = named?.map((name) => {
      const isMatch = matchesAny(isGlob(name) ? [name] : []);
      const members = isGlob(name) ? watched.filter(({ fullName }) => isMatch(fullName)) : called(name, all);
      return { name, members, isMatch };
    });
    const found = groups ? [...new Set(groups.flatMap(({ members }) => members))] : watched;
    const last = recall(context.memo);
    const readEndings = endingsReader(runtime, context);
    const { looping, memo: restarts } = await findRestartLoops(found, last.restarts, context.now, readEndings);

    const itemOf = (key: string, match: Container): Sighting => {
      // One that had failed has not recovered by dying.
      const mustRun = named !== undefined || last.failed.includes(key);
      const trouble =
        ailment(match, looping.has(match.name), context) ?? (mustRun ? absence(match, context) : undefined);
      const isRestarting = match.Status === "restarting";
      const words = trouble ?? (isRestarting ? "is between two runs" : "is running");
      const isUnsettled = healthOf(match)?.Status === "starting";
      return { key, status: trouble ? "failed" : "ok", message: `${key} ${words}`, isUnsettled, isRestarting };
    };
    const missing = (key: string): Sighting => {
      const words = looping.has(key) ? "keeps restarting" : isGlob(key) ? "matches no container" : "does not exist";
      return { key, status: "failed", message: `${key} ${words}`, isRestarting: looping.has(key) };
    };
    const betweenStarts = [...looping.keys()].filter(
      (name) => !isIgnored(name) && !found.some((each) => each.name === name),
    );
    const items = groups
      ? groups.flatMap(({ name, members, isMatch }) => {
          const present = isGlob(name)
            ? withoutMovedTasks(members, looping).map((each) => itemOf(each.name, each))
            : members.map((each) => itemOf(name, each));
          const seen = [...present, ...betweenStarts.filter((each) => isMatch(each)).map(missing)];
          return seen.length === 0 ? missing(name) : seen;
        })
      : [...found.map((each) => itemOf(each.name, each)), ...betweenStarts.map(missing)];

    const running = found.filter(({ Status }) => Status === "running");
    const allIsWell = named
      ? listSome(items.map(({ message }) => message))
      : `${plural(running.length, "container")} running, none unhealthy or restarting`;
    const details = { runtime, running: running.length };
    return { ...summarize(items, allIsWell, { ...last, restarts }), details };
  },
});

function installedRuntime(env: Env): string {
  return RUNTIMES.find((name) => hasTool(name, { env })) ?? "docker";
}

function called(wanted: string, containers: Container[]): Container[] {
  const isCalled = ({ fullName, id }: Container): boolean =>
    fullName === wanted || (wanted.length >= SHORT_ID && id.startsWith(wanted));
  return containers.filter(isCalled).slice(0, 1);
}

/** A stopped Swarm task may have moved to another node, so it counts only in a loop, or if no match runs. */
function withoutMovedTasks(matches: Container[], looping: Loops): Container[] {
  const current = matches.filter(
    ({ name, fullName, Status }) => name === fullName || Status === "running" || looping.has(name),
  );
  return current.some(({ Status }) => Status === "running") ? current : matches;
}

/** What no container may be: unhealthy or restarting. */
function ailment(subject: Container, isLooping: boolean, context: ProbeContext): string | undefined {
  const { Status, restarts } = subject;
  const isAlive = Status === "running" || context.now - Date.parse(subject.FinishedAt) < MINUTE;
  if ((Status === "restarting" && !subject.endedWell) || (isLooping && isAlive)) {
    const words = isLooping ? "keeps restarting" : "is restarting";
    return `${words}${inBrackets(restarts > 0 ? plural(restarts, "restart") : "", ...endingOf(subject, context))}`;
  }
  const health = healthOf(subject);
  if (health?.Status !== "unhealthy") return undefined;
  return `is unhealthy${inBrackets(context.excerpt(health.Log?.at(-1)?.Output ?? "", 120))}`;
}

/** One that is stopped keeps its last health, which is void. */
function healthOf(subject: Container): Container["Health"] {
  return subject.Status === "running" ? (subject.Health ?? subject.Healthcheck) : undefined;
}

function absence(subject: Container, context: ProbeContext): string | undefined {
  if (subject.Status === "running" || subject.Status === "restarting") return undefined;
  if (subject.Status === "paused") return "is paused";
  const state = subject.Status === "exited" ? "" : subject.Status;
  return `is not running${inBrackets(state, ...endingOf(subject, context))}`;
}

/** Docker forgets the exit code when a container starts again. */
function endingOf({ Status, ExitCode, OOMKilled, Error: error }: Container, { excerpt }: ProbeContext): string[] {
  const hasEnded = ExitCode !== 0 || (Status !== "running" && Status !== "created");
  return [hasEnded ? `exit ${ExitCode}` : "", OOMKilled ? "OOM-killed for lack of memory" : "", excerpt(error, 120)];
}
