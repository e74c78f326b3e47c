/** What Docker or Podman says of its containers. */
import * as v from "valibot";
import { parseJson } from "../../text/json.ts";
import { SECOND } from "../../time/duration.ts";
import type { ProbeContext } from "../check-type.ts";
import { askTool, runTool, toolError } from "./run-tool.ts";
import { type Endings, LOOP, type Restartable } from "./supervised.ts";

/** With its health log, one container can take 30 KB of the megabyte that a program may print. */
const INSPECTED_AT_ONCE = 25;
/** Swarm names a container SERVICE.SLOT.TASK, or SERVICE.NODE.TASK, and starts a new task for each restart. */
const SWARM_TASK = /^(.+\.(?:\d+|[a-z\d]{25}))\.(?=[a-z]*\d|[a-z]{25})[a-z\d]{10,25}$/;
/** An exit by the SIGTERM of a stop. */
const STOPPED = 143;

const Health = v.object({ Status: v.string(), Log: v.nullish(v.array(v.object({ Output: v.string() }))) });
const Inspected = v.object({
  Id: v.string(),
  Name: v.string(),
  RestartCount: v.optional(v.number(), 0),
  HostConfig: v.nullish(v.object({ RestartPolicy: v.nullish(v.object({ Name: v.optional(v.string()) })) })),
  State: v.object({
    Status: v.string(),
    ExitCode: v.optional(v.number(), 0),
    OOMKilled: v.optional(v.boolean()),
    Error: v.optional(v.string(), ""),
    StartedAt: v.optional(v.string(), ""),
    FinishedAt: v.optional(v.string(), ""),
    Health: v.nullish(Health),
    /** Podman's name for `Health` before version 4. */
    Healthcheck: v.nullish(Health),
  }),
});
/** `name` lasts through restarts, so it lacks the id of a Swarm task, which `fullName` has. */
export type Container = Restartable & v.InferOutput<typeof Inspected>["State"] & { id: string; fullName: string };

const DockerExit = v.object({ Actor: v.object({ Attributes: v.object({ name: v.string(), exitCode: v.string() }) }) });
const PodmanExit = v.object({ Name: v.string(), ContainerExitCode: v.optional(v.number(), 0) });

/** Those that are stopped too: Podman shows a container as stopped between two restarts. */
export async function listIds(runtime: string, context: ProbeContext): Promise<string[]> {
  return (await askTool(runtime, ["ps", "--all", "--quiet"], context)).match(/\S+/g) ?? [];
}

/** Leaves out those that do not exist. */
export async function inspect(runtime: string, names: string[], context: ProbeContext): Promise<Container[]> {
  const found: Container[] = [];
  for (let start = 0; start < names.length; start += INSPECTED_AT_ONCE) {
    const some = names.slice(start, start + INSPECTED_AT_ONCE);
    const finished = await runTool(runtime, ["container", "inspect", "--", ...some], context);
    const answer = v.safeParse(v.array(Inspected), parseJson(finished.stdout));
    const hasAnswered = finished.exitCode === 0 || /no such (container|object)/i.test(finished.stderr);
    // The output holds each container's environment, so it must stay out of the message.
    if (!answer.success || !hasAnswered)
      throw toolError(runtime, { ...finished, stdout: "not a list of containers" }, context);
    for (const { Id: id, Name, RestartCount: restarts, HostConfig, State } of answer.output) {
      const uptime = context.now - Date.parse(State.StartedAt);
      const fullName = Name.replace(/^\//, "");
      // systemd and Swarm restart a container by replacing it. If the runtime restarts it, a new id is a deployment.
      const hasPolicy = restarts > 0 || (HostConfig?.RestartPolicy?.Name || "no") !== "no";
      const hasEnded = ["restarting", "exited", "stopped"].includes(State.Status);
      found.push({
        ...State,
        id,
        fullName,
        name: lastingName(fullName),
        restarts,
        uptime,
        instance: hasPolicy ? undefined : id.slice(0, 12),
        endedWell: hasEnded ? State.ExitCode === 0 && !State.OOMKilled : undefined,
      });
    }
  }
  return found;
}

/** Swarm keeps the containers of a slot's last few tasks. The one that runs, or else the newest, stands for the slot. */
export function currentOnes(containers: Container[]): Container[] {
  const isUp = ({ Status }: Container): number => Number(Status === "running");
  const ranked = [...containers].sort((a, b) => isUp(b) - isUp(a) || a.uptime - b.uptime);
  return containers.filter((each) => ranked.find(({ name }) => name === each.name) === each);
}

/** A container forgets its exit code when it starts again, and the runtime's events keep it. They are read once. */
export function endingsReader(runtime: string, context: ProbeContext): (name: string) => Promise<Endings> {
  let exits: ReturnType<typeof readExits> | undefined;
  return async (wanted) => {
    exits ??= readExits(runtime, context);
    const own = (await exits).filter(({ name }) => lastingName(name) === wanted);
    return { all: own.length, crashes: own.filter(({ code }) => code !== 0 && code !== STOPPED).length };
  };
}

async function readExits(runtime: string, context: ProbeContext): Promise<{ name: string; code: number }[]> {
  const own = runtime === "docker" ? ["--until=0s", "--filter=event=die"] : ["--stream=false", "--filter=event=died"];
  const args = ["events", `--since=${LOOP.within / SECOND}s`, ...own, "--format={{json .}}"];
  const { stdout } = await runTool(runtime, args, context);
  return stdout.split("\n").flatMap((line) => {
    const event = parseJson(line);
    if (v.is(DockerExit, event))
      return { name: event.Actor.Attributes.name, code: Number(event.Actor.Attributes.exitCode) };
    return v.is(PodmanExit, event) ? { name: event.Name, code: event.ContainerExitCode ?? 0 } : [];
  });
}

function lastingName(name: string): string {
  return SWARM_TASK.exec(name)?.[1] ?? name;
}
