import { afterAll, beforeAll, describe, vi } from "vitest";

const HOST_ZONES = ["UTC", "America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "Asia/Kathmandu"];

/** Runs a suite once for each of several zones that the host itself may be in. */
export function underEachHostZone(suite: (zone: string) => void) {
  describe.each(HOST_ZONES)("on a host in %s", (zone) => {
    beforeAll(() => void vi.stubEnv("TZ", zone));
    afterAll(() => void vi.unstubAllEnvs());
    suite(zone);
  });
}
