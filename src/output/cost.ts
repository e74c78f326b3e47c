import type { AgentUsage } from "../core/report/overview.ts";
import type { Table } from "../text/json.ts";

/** "$0.13". Rounded down to "$0.00", a cost would say that the calls were free. */
export function formatCost(dollars: number): string {
  return dollars < 0.01 ? "under $0.01" : `$${dollars.toFixed(2)}`;
}

export function usageJson({ id, calls, cap, tokens, cost }: AgentUsage): Table {
  return { id, calls_today: calls, max_calls_per_day: cap, tokens_today: tokens, cost_usd_today: cost };
}
