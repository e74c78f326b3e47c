/** The attempts of `on_fail` that one run has under way. */

import { type ActionEnd, type ClaimedAction, endAttempt } from "../../core/services/actions.ts";
import { describeOutput } from "../../system/command.ts";
import { SECOND } from "../../time/duration.ts";
import { cleanEvidence, excerpter, MESSAGE_LENGTH } from "../store-access/clean.ts";
import { type Session, transact } from "../store-access/session.ts";
import { waitAtMost } from "./wait.ts";
import type { World } from "./world.ts";

/** How long an alert waits to say how an attempt ended. After that it says that the attempt is still running. */
const ATTEMPT_WAIT = 2 * SECOND;

export type MadeAttempt = ClaimedAction & ActionEnd;

export class Actions {
  /** Those that have ended. */
  readonly made: MadeAttempt[] = [];
  readonly #world: World;
  readonly #session: Session;
  readonly #underWay = new Set<Promise<void>>();

  constructor(world: World, session: Session) {
    this.#world = world;
    this.#session = session;
  }

  get busy(): boolean {
    return this.#underWay.size > 0;
  }

  /** Resolves when they have all ended, or are taking long. */
  start(claims: ClaimedAction[]): Promise<void> {
    const attempts = claims.map((claimed) => {
      // One that throws stays under way, so that `nextEnd` ends the tick with its error.
      const attempt: Promise<void> = this.#make(claimed).then(() => void this.#underWay.delete(attempt));
      this.#underWay.add(attempt);
      return attempt;
    });
    return waitAtMost(this.#world.clock, ATTEMPT_WAIT, Promise.allSettled(attempts));
  }

  async nextEnd(): Promise<void> {
    if (this.busy) await Promise.race(this.#underWay);
  }

  async #make(claimed: ClaimedAction): Promise<void> {
    const { act, clock } = this.#world;
    if (!act) throw new Error("an attempt was claimed in a world that cannot act");
    const { id, name, message, action, attempt } = claimed;
    const { config } = this.#session.loaded;
    const excerpt = excerpter(config);
    const elapsed = clock.stopwatch();
    const { ok, ending, stdout, stderr } = await act.runAction({
      command: action.command,
      timeout: action.timeout,
      cwd: config.workspace,
      env: {
        ...config.env,
        HEARTBEAT_NAME: name,
        HEARTBEAT_MESSAGE: excerpt(message, MESSAGE_LENGTH),
        HEARTBEAT_ATTEMPT: `${attempt.number}`,
      },
    });
    const words = ok ? "" : describeOutput({ stdout, stderr }, excerpt);
    const outcome = [excerpt(ending), words].filter(Boolean).join(": ");
    const end = {
      ok,
      outcome,
      duration: elapsed(),
      evidence: ok ? undefined : cleanEvidence(config, { stdout, stderr }),
    };
    transact(this.#session, (tx) => endAttempt(tx, id, attempt, end));
    this.made.push({ ...claimed, ...end });
  }
}
