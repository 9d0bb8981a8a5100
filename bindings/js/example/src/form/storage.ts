// Keeps the form across a reload, for this tab only.
import type { ClusterFacts, Composer } from "gpu-pool-composer";
import { checkForm } from "./check";
import { configFaults } from "./fit";
import { initialState, isSample, readRequest, type FormState, type ClusterRequest } from "./state";

const KEY = "add-gpu-node-pool";

interface Stored extends Omit<FormState, "requests"> {
  /** A pasted request may hold a login, so its text is never among this. */
  pasted: [source: string, facts: ClusterFacts | null][];
}

export function store(composer: Composer, { values, changes, requests }: FormState): void {
  const pasted = Object.entries(requests).filter(([source]) => !isSample(source));
  const stored: Stored = {
    values: { ...values, config: harmlessConfig(composer, values.config) },
    changes,
    pasted: pasted.map(([source, request]) => [source, harmlessFacts(request)]),
  };
  try {
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, JSON.stringify(stored));
    removeEventListener("beforeunload", askFirst);
  } catch {
    // Storage is off or full.
    addEventListener("beforeunload", askFirst);
  }
}

function askFirst(event: Event): void {
  event.preventDefault();
}

/** The library has taken out the logins that it knows. A free-form value could hold another. */
function harmlessFacts({ facts }: ClusterRequest): ClusterFacts | null {
  if (!facts.ok) return null;
  // A preview does not cover serving, which is where such values are common.
  const kept = { ...facts.result, serving: undefined };
  return /"(extraValues|annotations)":/.test(JSON.stringify(kept)) ? null : kept;
}

/** What is no model's config may be a request that was dropped in the wrong box. */
function harmlessConfig(composer: Composer, config: string): string {
  return configFaults(composer, config).length === 0 ? config : "";
}

export function restoredState(composer: Composer): FormState {
  const initial = initialState(composer);
  try {
    const text = sessionStorage.getItem(KEY);
    if (text === null) return initial;
    const { values, changes, pasted } = JSON.parse(text) as Stored;
    const requests = { ...initial.requests };
    for (const [source, result] of pasted) {
      requests[source] = result
        ? { text: "", facts: { ok: true, result } }
        : readRequest(composer, "");
    }
    const state = { values, changes, requests };
    // What an older version of the page has stored must not break it at every reload.
    checkForm(composer, state);
    return state;
  } catch {
    return initial;
  }
}
