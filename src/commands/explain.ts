import { explain as explainService } from "../engine/report/explain.ts";
import { renderExplanation } from "../output/explanation.ts";
import { explanationJson } from "../output/explanation-json.ts";
import { print } from "../system/terminal.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const explain = defineCommand({
  name: "explain",
  args: "<name>",
  group: "Alerts",
  summary: "show when a service runs, and why an alert was or was not sent",
  examples: ["heartbeat explain website"],
  reports: true,

  run({ args: [name = ""], paths, json }) {
    const explanation = explainService(paths, name);
    if (explanation.warning) complain(explanation.warning);
    if (json) printJson(explanationJson(explanation));
    else print(renderExplanation(explanation));
    return 0;
  },
});
