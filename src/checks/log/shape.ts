/** Two lines are of one kind if only their times and ids differ. Any other number may be what the line is about. */
import { anyOf } from "../../text/patterns.ts";

const TIMES = [
  /\b(?:(?:mon|tue|wed|thu|fri|sat|sun),? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) +\d\d?\b/,
  /\b\d\d?[-/ ](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[-/ ]\d{4}:?/,
  /\b\d{4}[-/.]\d\d[-/.]\d\dT?|\b\d\d?[-/.]\d\d?[-/.]\d{4}\b|\b\d{8}T\d{4,6}/,
  /\d\d?:\d\d(?::\d\d(?:[.,]\d+)?|\b)/,
  // The kernel's seconds since boot, Unix times, and durations.
  /\[ *\d+\.\d+\]|\b\d{10}\.\d+|\b\d+\.\d{3,}\b(?!\.)/,
  /\b\d+(?:\.\d+)? ?(?:[nuµm]?s|secs?|(?:milli)?seconds?|mins?|minutes?|h|hours?)\b/,
];
const IDS = [
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
  // Without "0x" it needs a digit, since "defaced" is a word.
  /\b0x[\da-f]{5,}|\b(?=[a-f]*\d)[\da-f]{7,}\b|\b(?=[a-z]*\d[a-z]+\d)[\da-z]{16,}\b/,
  /\b(?:\w*_id|[ptu]?id|(?:request|trace|span)-?id)["=: #]+[\w-]*\d[\w-]*/,
  /\b(?:job|task|request|req|session|thread|process|connection|conn|order|user|transaction)[ =:#-]+\d+\b/,
  // Process and connection numbers, as in sshd[812] and nginx's 7#7: *45.
  /(?<=\w)\[\d+\]|(?<![a-z])\d*[#*]\d+/,
  // A client's address. That of a server tells one fault from another.
  /(?:^|\b(?:from|by|client|rhost)[ :=]+)(?:\d+(?:\.\d+){3}|[\da-f]*:[\da-f]*:[\da-f:]+)(?::\d+| port \d+)?/,
  // A number that is joined to a name, as in db-0002, is a part of that name.
  /\b(?=\d{4})(?<![a-z]\w*(?:-\d+)*[-.#])\d{4,}\b/,
];
/** A number that would pass for an id, but is a code or a server's port. */
const CODE =
  /(\b(?:(?:error|err|errno|code|status|sqlstate)["=: #([]+|ORA-)(?:0x[\da-f]+|\d{1,6})(?![\w:]|[-/.]\d)|(?:\bport |[a-z]:|\.\d+:)\d{4}\b)/;
const VARYING = anyOf([CODE, ...TIMES, ...IDS], "gi");

/** Spaces count as one, since numbers are often padded with them. */
export function shapeOf(line: string): string {
  return line.replace(VARYING, (_, code?: string) => code ?? "\0").replace(/\s{2,}/g, " ");
}
