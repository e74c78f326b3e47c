/** A check that logs each probe to `<name>.log`, and fails while the file `<name>.down` exists. */
export const switchable = (name, keys = "") =>
  `\n[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = "echo >> ${name}.log; test ! -e ${name}.down"\n${keys}\n`;

export const shell = (name, command, keys = "") =>
  `\n[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = '''${command} '''\n${keys}\n`;

/** Options that set the CLI's clock to that many minutes after 09:00 UTC on a Monday. */
export const minute = (minutes: number) => ({ at: Date.parse("2031-04-07T09:00:00Z") + minutes * 60_000 });
