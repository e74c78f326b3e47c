import { claude } from "./claude.ts";
import { command } from "./command.ts";
import { openai } from "./openai.ts";
import type { Runner } from "./runner.ts";

export const RUNNERS: readonly Runner[] = [claude, command, openai];
