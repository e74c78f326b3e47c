import { explainer } from "../engine/report/explain.ts";
import { renderExplanation } from "../output/explanation.ts";
import { explanationJson } from "../output/explanation-json.ts";
import { complain, defineCommand } from "./command.ts";
import { forEachName } from "./each-name.ts";

export const explain = defineCommand({
  name: "explain",
  args: "<name>",
  group: "Alerts",
  summary: "show when a service runs, and why an alert was or was not sent",
  examples: ["heartbeat explain website"],
  reports: true,

  run(invocation) {
    const explainService = explainer(invocation.paths);
    return forEachName(invocation, "services", (name, isOneOfMany) => {
      const explanation = explainService(name);
      if (explanation.warning) complain(explanation.warning);
      return {
        json: () => explanationJson(explanation),
        text: () => renderExplanation(explanation) + (isOneOfMany ? "\n" : ""),
      };
    });
  },
});
