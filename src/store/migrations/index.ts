/**
 * From each released version of the state to the next: the first takes version 1 to 2. A migration passes on what it
 * does not recognise, for the schema to judge. `fixtures/release-*` hold what each release stored.
 */
import type { Table } from "../../text/json.ts";
import { toVersion2 } from "./version-2.ts";
import { toVersion3 } from "./version-3.ts";

export const MIGRATIONS: ((state: Table) => Table)[] = [toVersion2, toVersion3];
