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
const WORKING = "every working channel";
/** A run that dies, or has nowhere to write, is no tick. */
const TWO_TICKS = "within two ticks";
const GRACE = "the short grace after a gap in runs";
const OVERSTATES = "no duration that overstates";
const SAW_IT = "A check is ok only if it saw the thing working";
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
  "grace after a gap": GRACE,
  "the channel is down": WORKING,
  "the run was cut short": TWO_TICKS,
  "delivery is in doubt": MUST_TELL,
  "nothing can be saved": MUST_TELL,
  "a channel cannot be recognised": MUST_TELL,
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
  "a trigger's cooldown": ASKED_FOR,
  "a rota under a wrong clock": ASKED_FOR,
  "a hold under a wrong clock": OUTLIVES,
  "a hold keeps its length": OUTLIVES,
  "the ping came first": CANNOT_DELIVER,
  "a recipient is not reached": CANNOT_DELIVER,
  "a report from the future": "what it could not read or did not understand is said",
  "time shown twice": OVERSTATES,
  // The cause is then the person, who answers an alert.
  "a fix was asked for": "never because heartbeat could not look",
  "an attempt was counted and never began": "What costs money or changes the host is counted before it starts",
  "a result dies with its run": TWO_TICKS,
  "a count had nowhere to go": TWO_TICKS,
  "what is over was never saved": TWO_TICKS,
  "the page was not tried": TWO_TICKS,
  "a step back delays a probe": GRACE,
  "nothing can be counted": MUST_TELL,
  "its own trouble is told late": MUST_TELL,
  "the one on duty could not answer": MUST_TELL,
  // It ends an alert that is not sent again.
  "Alertmanager forgets": MUST_TELL,
  // With no state, nothing shows whether a value is new.
  "a value can be kept nowhere": "paced, also when the state cannot be saved",
  "a success was not saved": SAW_IT,
  "runs die over a check": SAW_IT,
  "a garbled record lost its count": "One bad part harms only itself",
  "a job failed in a hold": ASKED_FOR,
  "its dependency is in maintenance": ASKED_FOR,
  "it got worse and is over": DAMPING,
  "acknowledged trouble changed": UNCHANGED,
  "a ping at the very same time": UNCHANGED,
  "a hold moves with the clock": OUTLIVES,
  "time under a wrong clock": OVERSTATES,
  "a pager was down while it lasted": WORKING,
  "its runs still stall": CANNOT_DELIVER,
  // What shows it is the success ping that does not come.
  "a dead run says nothing": CANNOT_DELIVER,
  "one of a cluster is enough": CANNOT_DELIVER,
};

export type Excuse = keyof typeof CLAUSES;

/** Every use of an excuse asks this. */
export const allows = (run: { withdrawn?: Excuse }, excuse: Excuse) => run.withdrawn !== excuse;
