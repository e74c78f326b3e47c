import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { SYSTEM_PATH, scratchHome } from "./home.ts";

/** Like the real one, it fails where there is no crontab, and refuses one whose last line has no end. */
const CRONTAB = `#!/bin/sh
case "$1" in
  -l) [ -f "$HOME/crontab" ] || { echo "no crontab for $LOGNAME" >&2; exit 1; }; cat "$HOME/crontab" ;;
  -) cat > "$HOME/crontab.new"
     [ -z "$(tail -c 1 "$HOME/crontab.new")" ] || { echo "missing newline before EOF" >&2; exit 1; }
     mv "$HOME/crontab.new" "$HOME/crontab"; echo "crontab -" >> "$HOME/changes" ;;
  *) exit 2 ;;
esac`;

const SYSTEMCTL = `#!/bin/sh
[ "$1" = --user ] || exit 2
shift
case "$1" in
  show-environment) echo "PATH=$HOME/units-bin"; exit ;;
  is-enabled) [ -f "$HOME/enabled" ] && echo enabled || { echo disabled; exit 1; }; exit ;;
  is-active) [ -f "$HOME/active" ] && echo active || { echo inactive; exit 3; }; exit ;;
  enable) [ -f "$HOME/.config/systemd/user/$2" ] && : > "$HOME/enabled" || exit 1 ;;
  restart) : > "$HOME/active" ;;
  disable) rm -f "$HOME/enabled" "$HOME/active" ;;
esac
echo "systemctl $*" >> "$HOME/changes"`;

const LOGINCTL = `#!/bin/sh
if [ "$1" = enable-linger ]; then
  [ -f "$HOME/no-polkit" ] && { echo "Could not enable linger: Access denied" >&2; exit 1; }
  : > "$HOME/linger"; exit
fi
[ -f "$HOME/linger" ] && echo Linger=yes || echo Linger=no`;

/** A scratch HOME whose PATH has stand-ins for the schedulers' programs, and no way to the real ones. */
export function scheduledHome(config?: string) {
  const scratch = scratchHome(config);
  const inHome = (name) => join(scratch.home, name);
  for (const [name, script] of Object.entries({ crontab: CRONTAB, systemctl: SYSTEMCTL, loginctl: LOGINCTL }))
    scratch.write(inHome(`bin/${name}`), script, 0o755);
  for (const tool of ["cat", "tail", "mv", "rm"])
    symlinkSync(
      SYSTEM_PATH.split(":")
        .map((folder) => join(folder, tool))
        .find(existsSync),
      inHome(`bin/${tool}`),
    );
  scratch.env.PATH = inHome("bin");
  const readOrEmpty = (name) => (existsSync(inHome(name)) ? readFileSync(inHome(name), "utf8") : "");
  return { ...scratch, inHome, crontab: () => readOrEmpty("crontab"), changes: () => readOrEmpty("changes") };
}
