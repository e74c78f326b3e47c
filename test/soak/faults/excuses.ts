/**
 * All that the judge lets pass, each with the words of the promise that allow it. excuses.test.ts has a timeline for
 * each, which passes with the excuse and fails without it.
 */

const ASKED_FOR = "a hold, delay or rota that the user asked for";
const DAMPING = "the damping of trouble that this channel already knows of";
const UNCHANGED = "Messages about unchanged trouble are paced";
/** A run that cannot know what was sent has to choose between a repeat and silence. The first rule decides. */
const MUST_TELL =
  "A failure that passes `fail_after` reaches every working channel that it is routed to within two ticks";
const CANNOT_DELIVER =
  "While heartbeat cannot probe, save, deliver or report, the service `heartbeat` is not ok, and `deadman_url` gets no success ping";
const OUTLIVES = "History, mutes and counts outlive a config edit, a rename, a torn state file and a wrong clock";

export const CLAUSES = {
  mute: ASKED_FOR,
  maintenance: ASKED_FOR,
  escalation: ASKED_FOR,
  rota: ASKED_FOR,
  "quiet hours": ASKED_FOR,
  dependency: ASKED_FOR,
  "a call is tried again": ASKED_FOR,
  "a schedule that no run has noted": ASKED_FOR,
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
  "its runs stall again": UNCHANGED,
  "a page failed anew": UNCHANGED,
  "a page lost its ack": UNCHANGED,
  "a late trigger": MUST_TELL,
  "trouble that returns": MUST_TELL,
  "a rota under a wrong clock": ASKED_FOR,
  "a hold under a wrong clock": OUTLIVES,
  "a hold keeps its length": OUTLIVES,
  "the ping came first": CANNOT_DELIVER,
  "a recipient is not reached": CANNOT_DELIVER,
  "a report from the future": "what it could not read or did not understand is said",
  "time shown twice": "no duration that overstates",
  // The cause is then the person, who answers an alert.
  "a fix was asked for": "never because heartbeat could not look",
};

export type Excuse = keyof typeof CLAUSES;

/** Every use of an excuse asks this. */
export const allows = (run: { withdrawn?: Excuse }, excuse: Excuse) => run.withdrawn !== excuse;
