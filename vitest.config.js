import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 90_000, hookTimeout: 90_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { ...timeouts, name: "main", include: ["test/**/*.test.ts"], exclude: ["test/services/**"] } },
      { test: { ...timeouts, name: "services", include: ["test/services/**/*.test.ts"] } },
    ],
  },
});
