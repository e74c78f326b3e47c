import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratchFolder } from "./home.ts";

/** A private certificate authority, made with openssl. `file` is what to give as `ca_file`. */
export function authority({ days = 3650 } = {}) {
  const folder = scratchFolder();
  let serial = 0;
  const create = (name, lifetime, extensions, signer?) => {
    const [file, keyFile] = ["pem", "key"].map((ending) => join(folder, `${serial}.${ending}`));
    serial++;
    const args = [
      ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"],
      ["-subj", `/CN=${name}`, "-days", `${lifetime}`, "-out", file, "-keyout", keyFile],
      signer ? ["-CA", signer.file, "-CAkey", signer.keyFile] : [],
      extensions.flatMap((extension) => ["-addext", extension]),
    ];
    execFileSync("openssl", args.flat(), { stdio: "pipe" });
    return { file, keyFile, cert: readFileSync(file, "utf8"), key: readFileSync(keyFile, "utf8") };
  };
  const signing = (signer) => ({
    ...signer,
    issue: ({ days = 90, names = "IP:127.0.0.1,DNS:localhost" } = {}) =>
      create("Test server", days, [`subjectAltName=${names}`, "basicConstraints=CA:FALSE"], signer),
    intermediate: ({ days }) => signing(create("Test intermediate", days, [], signer)),
  });
  return signing(create("Test root", days, []));
}

/** An HTTPS server on loopback for the length of the test. */
export async function serveTls({ cert, key }, handle = (_request, response) => response.end("up")) {
  const server = createServer({ cert, key }, handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `https://127.0.0.1:${port}`, port };
}
