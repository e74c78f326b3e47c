export interface Finding {
  topic: "config" | "schedule" | "last run" | "variables" | "commands" | "jobs" | "inbox" | "delivery";
  level: "ok" | "warning" | "problem";
  text: string;
}

/** A maker of findings on one topic, for each level. */
export function findingsOn(topic: Finding["topic"]): Record<Finding["level"], (text: string) => Finding> {
  const at = (level: Finding["level"]) => (text: string) => ({ topic, level, text });
  return { ok: at("ok"), warning: at("warning"), problem: at("problem") };
}
