/** "$0.13". Rounded down to "$0.00", a cost would say that the calls were free. */
export function formatCost(dollars: number): string {
  return dollars < 0.01 ? "under $0.01" : `$${dollars.toFixed(2)}`;
}
