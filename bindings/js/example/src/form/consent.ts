// The findings that a user may allow, and how that reaches the arguments.
import type { Code, CreateArguments, RequestAllowance, Unchecked } from "gpu-pool-composer";
import type { Note } from "./fields";

/** The label of each choice: all that a request may allow, and the consent to change a pool. */
export const CHOICES: Partial<Record<Code, string>> = {
  "not-offered": "Allow not-offered",
  "release-too-old": "Allow release-too-old",
  "chart-too-old": "Allow chart-too-old",
  "gpus-renamed": "Allow gpus-renamed",
  "credential-exposed": "Allow credential-exposed",
  "may-replace-nodes": "Allow may-replace-nodes",
  "replaces-nodes": "Allow node replacement",
} satisfies Record<RequestAllowance | "may-replace-nodes" | "replaces-nodes", string>;

/** The choices that these notes call for. One that is taken stays, so that it can be taken back. */
export function choicesFor(notes: readonly Note[], allowed: readonly Code[]): Code[] {
  const choices = new Set<Code>();
  for (const { code, severity } of notes) {
    // The tool refuses `may-replace-nodes` if the pool has nodes, which the facts do not tell.
    const mayRefuse = severity === "error" || code === "may-replace-nodes";
    if (code && code in CHOICES && (mayRefuse || allowed.includes(code))) choices.add(code);
  }
  return [...choices];
}

export function consentArguments(allowed: readonly Code[]): Unchecked<CreateArguments> {
  const allow = allowed.filter((code) => code !== "replaces-nodes");
  return {
    allow: allow.length > 0 ? allow : undefined,
    allowNodeReplacement: allowed.includes("replaces-nodes") || undefined,
  };
}
