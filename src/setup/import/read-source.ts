import { describeFileError, readTextSync } from "../../system/files.ts";
import { InputError } from "../../text/errors.ts";
import { LIMITS } from "../../text/limits.ts";

const ENCRYPTED =
  /ENC\[AES256_GCM,|^\$ANSIBLE_VAULT;|^-----BEGIN (AGE|PGP) |^age-encryption\.org|^.GITCRYPT|^Salted__/m;

export function reading<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(`cannot read ${file}: ${describeFileError(error)}`);
  }
}

/** The text of another monitor's config file. */
export function readSource(file: string): string {
  const text = reading(file, () => readTextSync(file, LIMITS.config));
  if (ENCRYPTED.test(text)) throw new InputError(`${file} is encrypted. Decrypt it, and import the result`);
  if (text.includes("\0")) throw new InputError(`${file} is not text. If it is encrypted or packed, undo that first`);
  return text.replace(/\r\n?/g, "\n");
}
