/** Something the user gave us is wrong. The message says what; the command exits 2. */
export class InputError extends Error {}

/** A service failed to answer, or answered wrongly. Other errors of a probe show only that heartbeat could not look. */
export class ServiceError extends Error {}

/** What stays the same in an error that quotes a line, a port or a time. A number inside a name stays too. */
export function withoutNumbers(text: string): string {
  return text.replace(/(?<=^|[\s:(])\d+(?:\.\d+)?(?![\w.])/g, "");
}

/** The words of an error. A dual-stack host fails with an `AggregateError` that has none of its own. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.message) return error.message;
  if (error instanceof AggregateError) return describeError(error.errors[0]);
  return error.cause ? describeError(error.cause) : (errorCode(error) ?? error.name);
}

/** The codes of an error and of all that caused it. */
export function errorCodes(error: unknown): string[] {
  if (!(error instanceof Error)) return [];
  return [errorCode(error) ?? [], errorCodes(error.cause)].flat();
}

/** The system's code for an error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Puts a subject before the message of an `InputError` that is only the rest of a sentence. */
export function naming<T>(subject: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${subject} ${error.message}`) : error;
  }
}

/** The result of `step`, or `undefined` if it throws. For what is good to know, where the cause would be of no use. */
export function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
