import { optional, text, url } from "../schema/fields.ts";
import { trustKeys } from "../schema/trust.ts";
import { request } from "../system/http.ts";
import { isTable, parseJson, type Table } from "../text/json.ts";
import { CUT_OFF, defineRunner, REFUSED, sumOf } from "./runner.ts";

const asTable = (value: unknown): Table => (isTable(value) ? value : {});

/** By `finish_reason`. Mistral has the last two, and OpenRouter the last. */
const STOPS = new Map([
  ["content_filter", "the service's content filter stopped the reply"],
  ["refusal", REFUSED],
  ["length", CUT_OFF],
  ["model_length", CUT_OFF],
  ["error", "the service broke off the reply with an error"],
]);

/** The servers' words for a reply that the model ended itself. Some give none. */
const WHOLE = ["", "stop", "eos", "eos_token", "end_turn", "stop_sequence"];

export const openai = defineRunner({
  type: "openai",
  summary: "Any endpoint that speaks OpenAI's chat completions",
  reports: ["tokens"],
  keys: {
    url: optional(url("The API's base URL."), "https://api.openai.com/v1"),
    api_key: optional(text("Sent as a bearer token.")),
    ...trustKeys,
  },

  hasTools: () => false,
  needsModel: true,

  async call({ url, api_key }, { agent, prompt, model, signal }) {
    const endpoint = new URL(url);
    endpoint.pathname = endpoint.pathname.replace(/(\/chat\/completions)?\/*$/, "/chat/completions");
    const response = await request({
      url: endpoint.href,
      method: "POST",
      headers: { "content-type": "application/json", ...(api_key && { authorization: `Bearer ${api_key}` }) },
      body: JSON.stringify({ model, messages: [{ role: "user", content: prompt }] }),
      followRedirects: false,
      env: agent.env,
      trust: agent.trust,
      signal,
    });
    const body = asTable(parseJson(response.body.toString()));
    if (response.status !== 200 || !Array.isArray(body.choices)) {
      return { text: "", error: `HTTP ${response.status}: ${asTable(body.error).message ?? response.body}` };
    }
    const choice = asTable(body.choices[0]);
    const message = asTable(choice.message);
    const usage = asTable(body.usage);
    return {
      text: withoutReasoning(textOf(message.content)),
      error:
        describeRefusal(message) ??
        describeStop(`${choice.finish_reason ?? ""}`.toLowerCase()) ??
        describeCut(prompt, usage.prompt_tokens),
      tokens: sumOf(usage.total_tokens) ?? sumOf(usage.prompt_tokens, usage.completion_tokens),
    };
  },
});

function describeStop(reason: string): string | undefined {
  if (WHOLE.includes(reason)) return undefined;
  return STOPS.get(reason) ?? `the reply was cut off, with the finish_reason "${reason}"`;
}

function describeRefusal(message: Table): string | undefined {
  const words = [message, message.content].flat().find((part) => isTable(part) && part.refusal);
  return isTable(words) ? `${REFUSED}: ${words.refusal}` : undefined;
}

/** Mistral's content is a list of chunks, some of which are reasoning. */
function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map(textOf).join("");
  if (isTable(content)) return (content.type ?? "text") === "text" ? textOf(content.text) : "";
  return typeof content === "string" ? content : "";
}

/** Local models put their reasoning before the reply. The opening tag may be in their template, and so not be sent. */
function withoutReasoning(text: string): string {
  return (text.split("</think>").at(-1) ?? "").replace(/^\s*<think>.*/s, "");
}

/**
 * Ollama drops most of a prompt that is over its context, and answers all the same. A word is at least one token, so
 * far fewer tokens than words give that away. A count too small for any context is a server that does not count.
 */
function describeCut(prompt: string, tokens: unknown): string | undefined {
  const words = prompt.match(/\p{L}{1,12}|\p{N}{1,12}/gu)?.length ?? 0;
  if (typeof tokens !== "number" || tokens < 256 || tokens >= 0.9 * words) return undefined;
  return `the server read only ${tokens} tokens of a prompt of ${words} words; give the model a longer context`;
}
