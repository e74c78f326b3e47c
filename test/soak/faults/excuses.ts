/**
 * All that the judge lets pass, each with the words of the promise that allow it. excuses.test.ts has a timeline for
 * each, which passes with the excuse and fails without it.
 */
import type { Run } from "./history.ts";

const ASKED_FOR = "a hold, delay or rota that the user asked for";
const DAMPING = "the damping of trouble that this channel already knows of";
const UNCHANGED = "Messages about unchanged trouble are paced";
/** A run that cannot know what was sent has to choose between a repeat and silence. The first rule decides. */
const MUST_TELL =
  "A failure that passes `fail_after` reaches every working channel that it is routed to within two ticks";

export const CLAUSES = {
  mute: ASKED_FOR,
  maintenance: ASKED_FOR,
  escalation: ASKED_FOR,
  rota: ASKED_FOR,
  "quiet hours": ASKED_FOR,
  dependency: ASKED_FOR,
  "worse again": DAMPING,
  "a job fails again": DAMPING,
  "back-off": "that channel's back-off",
  "grace after a gap": "the short grace after a gap in runs",
  "the channel is down": "every working channel",
  "the run was cut short": "within two ticks",
  "delivery is in doubt": MUST_TELL,
  "nothing can be saved": MUST_TELL,
  "it failed anew": UNCHANGED,
  "its own trouble changed": UNCHANGED,
  "an ack ran out": UNCHANGED,
  "a handover": ASKED_FOR,
  "on_fail gave up": UNCHANGED,
  "a failed job stopped": UNCHANGED,
};

export type Excuse = keyof typeof CLAUSES;

/** Every use of an excuse asks this. */
export const allows = (run: Run, excuse: Excuse) => run.withdrawn !== excuse;
