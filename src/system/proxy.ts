import type { Env } from "./command.ts";

/** The proxy that the usual variables name for a URL, read as curl reads them. */
export function proxyFor(url: URL, env: Env): string | undefined {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()] || undefined;
  const proxy = variable(`${url.protocol.slice(0, -1)}_proxy`) ?? variable("all_proxy");
  if (proxy === undefined) return undefined;
  const exemptions = (variable("no_proxy") ?? "").toLowerCase().split(/[\s,]+/);
  if (exemptions.some((exemption) => exempts(exemption, url))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function exempts(exemption: string, url: URL): boolean {
  if (exemption === "*") return true;
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const domain = exemption.replace(/^\*?\./, "");
  const spellings = [url.hostname, url.hostname.replace(/^\[|\]$/g, ""), `${url.hostname}:${port}`];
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
