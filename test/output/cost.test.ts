import { expect, test } from "vitest";
import { formatCost } from "../../src/output/cost.ts";

test("a cost is told in cents, and a small one does not pass for free", () => {
  expect([0.004, 0.01, 0.126, 12].map(formatCost)).toEqual(["under $0.01", "$0.01", "$0.13", "$12.00"]);
});
