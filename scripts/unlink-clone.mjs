// Makes `npm install -g git+…` work. npm prepares its temporary clone with a second npm, which inherits `-g` and so
// links the clone into the global folder. The first npm then unpacks through that link, and deletes the clone.
// This puts back the empty folder that the first npm had made.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: inSecondNpm } = process.env;
const clone = process.cwd();

// The second npm still needs its link. The first runs `prepare` again, just before it unpacks.
if (prefix && name && !inSecondNpm && /\/_cacache\/tmp\/git-clone[^/]*$/.test(clone)) {
  const installed = join(prefix, "lib/node_modules", name);
  if (existsSync(installed) && lstatSync(installed).isSymbolicLink() && realpathSync(installed) === clone) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
