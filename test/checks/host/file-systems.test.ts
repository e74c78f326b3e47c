import { expect, test } from "vitest";
import { disk } from "../../../src/checks/disk.ts";
import { checkMount, folderOf } from "../../../src/checks/host/file-systems.ts";
import { scratchFolder } from "../../support/home.ts";
import { probe } from "../../support/probe.ts";
import { mountLine, rootWith } from "../../support/root.ts";

const BARE = { "proc/self/mountinfo": mountLine("/", "8:1", "/dev/sda1") };
const MOUNTED = { "proc/self/mountinfo": BARE["proc/self/mountinfo"] + mountLine("/my\\040data", "8:17", "/dev/sdb1") };
const look = (place, files, memo?) => checkMount(place, place, memo, rootWith(files));

test.each([
  ["/my data", "UUID=1 /my\\040data/ ext4 nofail 0 2", "/my data is not mounted, though /etc/fstab lists it"],
  ["/my data/a", "UUID=1 /my\\040data ext4", "/my data is not mounted, though /etc/fstab lists it"],
  ["/data2", "UUID=1 /data ext4 defaults", undefined],
  ["/data", "#UUID=1 /data ext4 defaults\nUUID=1 /data ext4 user,noauto\nUUID=2 / ext4 defaults", undefined],
])("%s, with %j in fstab and nothing mounted", async (place, fstab, fault) => {
  expect((await look(place, { ...BARE, "etc/fstab": fstab })).fault).toBe(fault);
});

test("a mount that an earlier probe saw must stay, and so must its device", async () => {
  const whole = { ...MOUNTED, "sys/dev/block/8:17": "" };
  const { memo } = await look("/my data", whole);
  expect((await look("/my data", whole, memo)).fault).toBeUndefined();
  expect((await look("/my data", BARE, memo)).fault).toContain("/my data is no longer mounted");
  expect((await look("/my data", MOUNTED, memo)).fault).toBe("/my data has lost its device, /dev/sdb1");
  expect((await look("/", BARE, memo)).fault).toBeUndefined();
});

test.runIf(process.platform === "linux")("the check fails on the folder that a disk has left behind", async () => {
  const path = scratchFolder();
  const memo = { mount: { place: path, point: path, hasDevice: false } };
  expect(await probe(disk, { path }, { memo })).toMatchObject({ status: "failed", items: [{ key: "mount" }] });
});

test("a device stands for its mounted file system, and never for /dev", async () => {
  const root = rootWith({ "proc/self/mountinfo": mountLine("/data", "0:9", "/dev/null") });
  expect(await folderOf("/dev/null", root)).toBe("/data");
  await expect(folderOf("/dev/null", rootWith(BARE))).rejects.toThrow("a device with no mounted file system");
});
