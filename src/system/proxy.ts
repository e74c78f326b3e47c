import { withoutBrackets } from "../schema/host.ts";
import type { Env } from "./command.ts";

/** The proxy that the usual variables name for a URL. A lower-case name wins over an upper-case one. */
export function proxyFor(url: URL, env: Env): string | undefined {
  const own = url.protocol === "https:" ? ["https_proxy", "HTTPS_PROXY"] : ["http_proxy", "HTTP_PROXY"];
  const name = [...own, "all_proxy", "ALL_PROXY"].find((name) => env[name]);
  if (name === undefined) return undefined;
  const exemptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (exemptions.some((exemption) => exempts(exemption, url))) return undefined;
  const written = `${env[name]}`.trim();
  const proxy = written.includes("://") ? written : `http://${written}`;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return proxy;
  throw new Error(`${name} must be the address of an http:// or https:// proxy`);
}

function exempts(exemption: string, url: URL): boolean {
  if (exemption === "*") return true;
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const domain = exemption.replace(/^\*?\./, "");
  const spellings = [url.hostname, withoutBrackets(url.hostname), `${url.hostname}:${port}`];
  return (
    domain !== "" && (spellings.some((host) => `.${host}`.endsWith(`.${domain}`)) || inSubnet(url.hostname, domain))
  );
}

function inSubnet(host: string, subnet: string): boolean {
  const [network, bits] = subnet.split("/");
  const prefix = (address = ""): number =>
    Math.floor(address.split(".").reduce((sum, byte) => sum * 256 + Number(byte), 0) / 2 ** (32 - Number(bits)));
  return bits !== undefined && prefix(host) === prefix(network);
}
