import { claude } from "./claude.ts";
import { command } from "./command.ts";
import { openai } from "./openai.ts";
import type { Runner } from "./runner.ts";

/** For an agent that names no type. */
export const DEFAULT_RUNNER = "claude";

export const RUNNERS: readonly Runner[] = [claude, command, openai];
