import { userInfo } from "node:os";

/** Who gave the command. Under sudo that is not the account that it runs as. */
export function personName(): string {
  const { SUDO_USER, USER, LOGNAME } = process.env;
  try {
    return SUDO_USER || USER || LOGNAME || userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return `user ${process.getuid?.()}`;
  }
}
