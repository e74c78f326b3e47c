import { expect, test } from "vitest";
import { proxyFor } from "../../src/system/proxy.ts";

test.each([
  ["http://a.test", {}, undefined],
  ["http://a.test", { HTTP_PROXY: "http://p:1" }, "http://p:1"],
  ["http://a.test", { http_proxy: "p:1", HTTP_PROXY: "q:2" }, "http://p:1"],
  ["https://a.test", { http_proxy: "p:1" }, undefined],
  ["https://a.test", { https_proxy: "", ALL_PROXY: "https://p" }, "https://p"],
])("%s with %o goes through %s", (url, env, proxy) => {
  expect(proxyFor(new URL(url), env)).toBe(proxy);
});

test.each([
  ["*", "http://a.test", true],
  ["b.test, A.test", "http://www.a.test", true],
  [".a.test", "http://a.test", true],
  ["*.a.test", "http://www.a.test", true],
  ["a.test", "http://data.test", false],
  ["a.test:80", "http://a.test", true],
  ["a.test:8080", "http://a.test", false],
  ["::1", "http://[::1]:81", true],
  ["10.0.0.0/8", "http://10.2.3.4", true],
  ["10.0.0.0/8", "http://11.2.3.4", false],
  ["10.0.0.0/8", "http://a.test", false],
  [",", "http://a.test", false],
])("NO_PROXY=%s exempts %s: %s", (NO_PROXY, url, exempt) => {
  expect(proxyFor(new URL(url), { http_proxy: "p:1", NO_PROXY }) === undefined).toBe(exempt);
});

test.each(["socks5://user:secret@p:1080", "http://user:secret@:x"])("%s is refused, and not quoted", (ALL_PROXY) => {
  expect(() => proxyFor(new URL("https://a.test"), { ALL_PROXY })).toThrow(
    /^ALL_PROXY must be the address of an http:\/\/ or https:\/\/ proxy$/,
  );
});
