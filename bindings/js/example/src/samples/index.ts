// A portal would take these from the live cluster: its snapshot, and the presets that it publishes.
import type { SourceFile } from "gpu-pool-composer";
import chat from "./chat-8b.yaml?raw";
import coder from "./coder-32b-fp8.yaml?raw";
import frankfurt from "./frankfurt.yaml?raw";
import ireland from "./ireland.yaml?raw";
import reasoner from "./reasoner-400b.yaml?raw";

export const CLUSTERS = [
  { label: "Sample: wc1 in Frankfurt", request: frankfurt },
  { label: "Sample: research in Ireland", request: ireland },
] as const;

/** Each file is named as its preset is. */
export const PRESETS: readonly SourceFile[] = [
  { name: "chat-8b", content: chat },
  { name: "coder-32b-fp8", content: coder },
  { name: "reasoner-400b", content: reasoner },
];
