/** Uptime Kuma's tables, from a 1.x backup or from its SQLite file. */
import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  openSync,
  readSync,
  rmSync,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { reading } from "../../../config/sources.ts";
import { describeError, InputError } from "../../../text/errors.ts";
import { isTable, parseJson, type Table } from "../../../text/json.ts";
import { MB, overLimit } from "../../../text/limits.ts";
import { type Origin, readSource } from "../draft.ts";

/** Keys are in lower case and without `_`, since a backup and a database spell them differently. */
export interface Row {
  values: Table;
  from: Origin;
}

const TABLES = [
  "monitor",
  "notification",
  "monitor_notification",
  "maintenance",
  "monitor_maintenance",
  "group",
  "monitor_group",
  "status_page",
  "proxy",
  "monitor_tag",
] as const;
export type Tables = Partial<Record<(typeof TABLES)[number], Row[]>>;

const DATABASE = { of: "a database", bytes: 4096 * MB };

interface Sqlite {
  DatabaseSync: new (
    path: string,
    options: { readOnly: boolean },
  ) => { prepare(sql: string): { all(): Table[] }; close(): void };
}

function rowOf(table: Table, file: string, line: number): Row {
  const values = Object.entries(table).map(([key, value]) => [key.toLowerCase().replaceAll("_", ""), value]);
  return { values: Object.fromEntries(values), from: { file, line, text: String(table.name ?? table.title ?? "") } };
}

export function readTables(file: string): Tables {
  const start = Buffer.alloc(15);
  reading(file, () => {
    const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    readSync(descriptor, start);
    closeSync(descriptor);
  });
  return start.toString() === "SQLite format 3" ? readDatabase(file) : readBackup(file);
}

function readBackup(file: string): Tables {
  const text = readSource(file);
  const backup = parseJson(text);
  if (!isTable(backup) || !Array.isArray(backup.monitorList))
    throw new InputError(`${file} is neither a backup of Uptime Kuma (JSON with "monitorList") nor its kuma.db`);
  const rows = (key: string): Row[] => {
    let [at, line] = [0, 1];
    const skipTo = (part: string): void => {
      const next = Math.max(at, text.indexOf(part, at + 1));
      line += text.slice(at, next).split("\n").length - 1;
      at = next;
    };
    skipTo(`"${key}"`);
    const tables = [backup[key]].flat().filter(isTable);
    return tables.map((table) => {
      skipTo(JSON.stringify(table.name ?? ""));
      return rowOf(table, file, line);
    });
  };
  return { monitor: rows("monitorList"), notification: rows("notificationList") };
}

function readDatabase(file: string): Tables {
  const setup = join(dirname(file), "db-config.json");
  if (existsSync(setup) && /mariadb/.test(readSource(setup)))
    throw new InputError(
      `${setup} says that Kuma uses MariaDB, so ${file} is out of date. Only SQLite can be imported`,
    );
  if (statSync(file).size > DATABASE.bytes) throw new InputError(`${file} is ${overLimit(DATABASE)}`);
  // Older versions of Node have no such module, and so no types for it.
  const sqlite = (process as { getBuiltinModule?(name: string): unknown }).getBuiltinModule?.("node:sqlite");
  if (!sqlite) throw new InputError(`reading ${file} needs heartbeat's executable, or Node 22.13 or later`);
  // Even a reader makes files beside a database in WAL mode, which Kuma's user may then be unable to write.
  const folder = mkdtempSync(join(tmpdir(), "heartbeat-kuma-"));
  try {
    for (const suffix of ["", "-wal"].filter((one) => existsSync(file + one)))
      copyFileSync(file + suffix, join(folder, `db${suffix}`), constants.COPYFILE_FICLONE);
    const database = new (sqlite as Sqlite).DatabaseSync(join(folder, "db"), { readOnly: true });
    const all = (sql: string): Table[] => database.prepare(sql).all();
    const present = all("SELECT name FROM sqlite_master WHERE type = 'table'").map(({ name }) => name);
    if (!present.includes("monitor")) throw new InputError('it has no table "monitor"');
    const tables = TABLES.filter((name) => present.includes(name)).map((name) => [
      name,
      all(`SELECT * FROM "${name}"`).map((table) => rowOf(table, file, Number(table.id ?? 0))),
    ]);
    database.close();
    return Object.fromEntries(tables);
  } catch (error) {
    throw new InputError(`cannot read ${file}: ${describeError(error)}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
