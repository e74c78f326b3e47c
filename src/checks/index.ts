import { agenda } from "./agenda.ts";
import { agent } from "./agent.ts";
import { calendarConflicts } from "./calendar-conflicts.ts";
import type { CheckType } from "./check-type.ts";
import { container } from "./container.ts";
import { cpu } from "./cpu.ts";
import { disk } from "./disk.ts";
import { dns } from "./dns.ts";
import { fileWatch } from "./file-watch.ts";
import { load } from "./load.ts";
import { log } from "./log.ts";
import { mail } from "./mail.ts";
import { memory } from "./memory.ts";
import { nagios } from "./nagios.ts";
import { ping } from "./ping.ts";
import { processCheck } from "./process.ts";
import { selfCheck } from "./self-check.ts";
import { shellCommand } from "./shell-command.ts";
import { swap } from "./swap.ts";
import { systemd } from "./systemd.ts";
import { taskDeadline } from "./task-deadline.ts";
import { tcp } from "./tcp.ts";
import { tlsExpiry } from "./tls-expiry.ts";
import { urlHealth } from "./url-health.ts";

export const CHECK_TYPES: readonly CheckType[] = [
  agenda,
  agent,
  calendarConflicts,
  container,
  cpu,
  disk,
  dns,
  fileWatch,
  load,
  log,
  mail,
  memory,
  nagios,
  ping,
  processCheck,
  selfCheck,
  shellCommand,
  swap,
  systemd,
  taskDeadline,
  tcp,
  tlsExpiry,
  urlHealth,
];
