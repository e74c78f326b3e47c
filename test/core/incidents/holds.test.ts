import { describe, expect, test } from "vitest";
import { check, world } from "../../support/world.ts";
import { underEachHostZone } from "../../support/zones.ts";

const night = (more = "") => `[settings]\ntimezone = "Europe/Berlin"\nquiet_hours = "22:00-07:00"\n${more}\n`;
const day = '[settings]\ntimezone = "UTC"\n';

underEachHostZone(() => {
  // A plain night, both of Berlin's clock changes, and both of New York's, which only the host may notice.
  describe.each(["2031-04-07", "2031-03-29", "2031-10-25", "2031-03-08", "2031-11-01"])(
    "in the night after %s",
    (date) => {
      test("a daily check that fails at 03:00 is probed again and told at 07:00", async () => {
        const w = world(night() + check("backup", 'schedule = "0 3 * * *"'), `${date} 21:00`);
        await w.until("21:00");
        expect(await w.set("failed", "backup").until("07:30")).toEqual(["07:00 failing backup"]);
        expect(w.probes).toEqual(["21:00 backup", "03:00 backup", "07:00 backup"]);
      });

      test("an alert at 21:50 whose recovery comes at 23:00 gets its all-clear at 07:00", async () => {
        const w = world(night() + check("web"), `${date} 21:50`);
        expect(await w.set("failed", "web").until("22:59")).toEqual(["21:50 failing web"]);
        expect(await w.set("ok", "web").until("07:30")).toEqual(["07:00 recovered web"]);
      });
    },
  );
});

describe("quiet hours", () => {
  const blip = async (toml) => {
    const w = world(toml, "2031-04-07 23:00");
    return {
      w,
      sent: [...(await w.set("failed", "web").until("23:30")), ...(await w.set("ok", "web").until("08:00"))],
    };
  };

  test("with quiet_summary off, what began and ended in them is only in the log", async () => {
    const { w, sent } = await blip(night("quiet_summary = false") + check("web"));
    expect(sent).toEqual([]);
    expect(w.journal.notices.map(({ kind }) => kind)).toEqual(["failing", "recovered"]);
  });

  test("quiet_summary sends it as missed", async () => {
    expect((await blip(night("quiet_summary = true") + check("web"))).sent).toEqual(["07:00 missed web"]);
  });

  test("urgent passes them", async () => {
    expect((await blip(night() + check("web", "urgent = true"))).sent).toEqual([
      "23:00 failing web",
      "23:31 recovered web",
    ]);
  });

  test("a failure that has healed by the morning's probe is told as over", async () => {
    const w = world(night() + check("web", 'every = "24h"'), "2031-04-07 23:00");
    await w.set("failed", "web").until("06:00");
    expect(await w.set("ok", "web").until("08:00")).toEqual(["07:00 missed web"]);
  });

  test("outside its active hours a check is told of as it last stood", async () => {
    const w = world(night() + check("web", 'active_hours = "23:00-23:02"'), "2031-04-07 23:00");
    expect(await w.set("failed", "web").until("07:30")).toEqual(["07:00 failing web"]);
    expect(w.probes).toEqual(["23:00 web", "23:01 web"]);
  });

  test("an agent is not called again for the sake of an alert", async () => {
    const w = world(`${night()}[[checks]]\nname = "ai"\ntype = "agent"\nevery = "24h"`, "2031-04-07 23:00");
    expect(await w.set("failed", "ai").until("07:30")).toEqual(["07:00 failing ai"]);
    expect(w.probes).toEqual(["23:00 ai"]);
  });

  test("news waits for the morning, and no cooldown drops it", async () => {
    const w = world(night() + check("mail"), "2031-04-07 23:00");
    await w.until("23:00");
    w.news("mail", "one");
    w.news("mail", "two");
    expect(await w.until("07:30")).toEqual(["07:00 news mail", "07:00 news mail"]);
  });
});

describe("maintenance", () => {
  const toml = day + check("web", 'maintenance = "Mon 09:00-09:30"\nevery = "2h"\nurgent = true');

  test("opens no incident, and what still fails afterwards is told at once", async () => {
    const w = world(toml).set("failed", "web");
    expect(await w.until("09:29")).toEqual([]);
    expect(w.state.services.get("web").incident).toBeUndefined();
    expect(await w.until("09:40")).toEqual(["09:30 failing web"]);
  });

  test("holds only on its days", async () => {
    expect(await world(toml, "2031-04-08 09:00").set("failed", "web").until("09:05")).toEqual(["09:00 failing web"]);
  });
});

describe("dependencies", () => {
  const lan = (router = "") =>
    world(
      day +
        check("nas", 'depends_on = "router"') +
        check("share", 'depends_on = "nas"') +
        check("router", `every = "1h"\n${router}`),
    );

  test("one dead router is one notice, which names what it holds, though the router was not due", async () => {
    const w = lan();
    await w.until("09:09");
    expect(await w.set("failed", "router", "nas", "share").until("09:30")).toEqual(["09:10 failing router"]);
    expect(w.accepted[0].holding).toEqual(["nas", "share"]);
  });

  test("they wait while the dependency is undecided", async () => {
    const w = lan("fail_after = 3");
    await w.until("09:09");
    expect(await w.set("failed", "router", "nas").until("09:30")).toEqual(["09:12 failing router"]);
  });

  test("what still fails once the dependency is back is told, though that was not due", async () => {
    const w = lan().set("failed", "router", "nas");
    await w.until("09:30");
    expect(await w.set("ok", "router").until("10:05")).toEqual(["09:31 failing nas", "09:31 recovered router"]);
  });

  test.each(["ok", "degraded"])("a dependency that is %s holds nothing, and costs no time", async (status) => {
    const w = lan().set(status, "router");
    await w.until("09:09");
    expect(await w.set("failed", "nas").until("09:12")).toEqual(["09:10 failing nas"]);
  });
});

test("holds rank as maintenance, mute, dependency, quiet hours, cooldown", async () => {
  const toml = '[settings]\ntimezone = "UTC"\nquiet_hours = "09:01-09:40"\n';
  const w = world(
    toml + check("web", 'maintenance = "09:01-09:10"\ndepends_on = "router"') + check("router", "urgent = true"),
  );
  await w.set("failed", "web").until("09:00");
  w.state.services.get("web").mute = { since: w.now, until: w.now + 20 * 60_000 };
  const reasonAt = async (time) => {
    await w.until(time);
    return w.held()[0];
  };
  w.set("failed", "router");
  expect([await reasonAt("09:05"), await reasonAt("09:15"), await reasonAt("09:25")]).toEqual([
    "web: maintenance",
    "web: mute",
    "web: dependency",
  ]);
  w.set("ok", "router");
  expect([await reasonAt("09:35"), await reasonAt("09:45")]).toEqual(["web: quiet hours", "web: cooldown"]);
});

test("a dependency that holds an urgent service passes quiet hours for it", async () => {
  const w = world(
    night() +
      check("web", 'urgent = true\ndepends_on = "nas"') +
      check("nas", 'depends_on = "router"') +
      check("router"),
    "2031-04-07 23:00",
  );
  expect(await w.set("failed", "router").until("23:05")).toEqual([]);
  expect(await w.set("failed", "nas", "web").until("23:30")).toEqual(["23:06 failing router"]);
});

test("a dependency that failed as its active hours ended holds no later failure", async () => {
  const w = world(day + check("web", 'depends_on = "vpn"') + check("vpn", 'active_hours = "09:00-09:05"'));
  await w.set("failed", "vpn").until("09:20");
  expect(await w.set("failed", "web").until("09:30")).toEqual(["09:21 failing web"]);
});

test("a held all-clear does not go out while the check is failing again, undecided", async () => {
  const w = world(night() + check("web", "fail_after = 3"), "2031-04-07 21:50");
  await w.set("failed", "web").until("22:59");
  await w.set("ok", "web").until("06:59");
  expect(await w.set("failed", "web").until("07:10")).toEqual(["07:02 reminder web"]);
});

test("a mute that was set under a clock far ahead ends when the clock is mended", async () => {
  const w = world(day + check("web")).set("failed", "web");
  w.state.muteAll = { since: w.now + 69 * 86_400_000, until: w.now + 70 * 86_400_000 };
  expect(await w.until("09:01")).toEqual(["09:00 failing web"]);
});
