import type { Core, Outcome } from "./core.js";
import { encodeFile, encodeFiles, type EncodedFile, type SourceFile } from "./files.js";
import { toJson } from "./json.js";
import { encodeModelFiles, type ModelSource } from "./model.js";
import type * as api from "./types.js";

/** One request, or files of YAML or JSON. */
export type Input = api.Request | readonly SourceFile[];

/** A record as a form holds it: any value may be missing or wrong, and then gets a finding. */
export type Unchecked<T> = T | { [Key in keyof T]?: unknown };

/** A JSON Schema. */
export type JsonSchema = Record<string, unknown>;

/** The options of `check` and `plan`. */
export interface ReviewOptions {
  /** Lets the findings with these codes through, as warnings. */
  allow?: readonly api.Code[];
}

/**
 * The library's pure operations. Get one from `load`, and share it.
 *
 * Each call is synchronous. A fault of the input is a finding. Only a wrong call throws
 * `InvalidArgumentError`, and only a trap `AbortedError`.
 */
export class Composer {
  readonly #core: Core;
  readonly #prices: EncodedFile | undefined;

  /** @internal */
  constructor(core: Core, prices?: EncodedFile) {
    this.#core = core;
    this.#prices = prices;
  }

  /**
   * The findings about the arguments of `create_node_pool`. Without facts, they are those that
   * hold on any cluster.
   *
   * @example
   * composer.checkArguments({ cluster: "wc1", name: "gpu-l4", maxGpus: 0 })[0].path; // "maxGpus"
   */
  checkArguments(
    toolArguments: Unchecked<api.CreateArguments>,
    facts?: Unchecked<api.ClusterFacts>,
  ): api.Findings {
    if (facts) return this.previewNodePool(toolArguments, facts).findings;
    return this.#core.run("checkArguments", { arguments: toolArguments }) as api.Findings;
  }

  /**
   * Takes the facts of one cluster from its request file, without the credentials.
   *
   * @example
   * const facts = composer.readFacts({ name: "wc1.yaml", content: snapshot });
   */
  readFacts(file: SourceFile): Outcome<api.ClusterFacts> {
    return this.#core.attempt("readFacts", { files: [encodeFile(file)] });
  }

  /**
   * All that the facts tell of a call of `create_node_pool`: its findings, sizes and fit, and
   * without an error its cost and pair. The tool's dry run stays the authority.
   *
   * @example
   * const { findings, pool } = composer.previewNodePool({ cluster: "wc1", name: "gpu-l4" }, facts);
   */
  previewNodePool(
    toolArguments: Unchecked<api.CreateArguments>,
    facts: Unchecked<api.ClusterFacts>,
    presets: readonly SourceFile[] = [],
  ): api.Preview {
    return this.#core.run("previewNodePool", {
      arguments: toolArguments,
      facts,
      presets: encodeFiles(presets),
      prices: this.#prices,
    }) as api.Preview;
  }

  /** What the Dev Portal reads, for the result of any tool or for its refusal. */
  portalFields(answer: { readonly findings: api.Findings }): api.PortalFields {
    return this.#core.run("portalFields", { answer }) as api.PortalFields;
  }

  /** Every GPU model that the chart offers, with its instance types. */
  accelerators(): api.AcceleratorOffer[] {
    return this.#core.run("accelerators", {}) as api.AcceleratorOffer[];
  }

  /**
   * Lists sizes with their prices, and finds the one that hosts each preset. The files hold
   * ServingPresets, or the ConfigMaps that publish them.
   *
   * @example
   * composer.sizes({ region: "eu-central-1", model: { weightsGiB: 9, overheadGiB: 6 } });
   */
  sizes(query: api.SizeQuery = {}, presets: readonly SourceFile[] = []): Outcome<api.Sizes> {
    const args = { query, presets: encodeFiles(presets), prices: this.#prices };
    return this.#core.attempt("sizes", args);
  }

  /**
   * Places the model that these files describe: those of its folder, or its `config.json` alone.
   * The query's `model` adds what they do not tell. The answer is the row named `model`.
   *
   * @example
   * const query = { region: "eu-central-1", model: { weightsGiB: 15, context: 8192 } };
   * composer.sizesForModel(query, [{ name: "config.json", content: text }]);
   */
  sizesForModel(
    query: Unchecked<api.SizeQuery>,
    files: readonly ModelSource[],
  ): Outcome<api.Sizes> {
    const modelFiles = encodeModelFiles(files);
    return this.#core.attempt("sizes", { query, modelFiles, prices: this.#prices });
  }

  /**
   * A composer that lays these prices over the compiled-in ones. The file is CSV with the columns
   * `region`, `instanceType` and `usdPerHour`.
   */
  withPrices(prices: SourceFile): Outcome<Composer> {
    const priced = new Composer(this.#core, encodeFile(prices));
    const trial = priced.sizes();
    return trial.ok ? { ok: true, result: priced } : trial;
  }

  /**
   * Checks requests together, and composes their objects. A Secret among them holds credentials.
   *
   * @example
   * const outcome = composer.compose([{ name: "wc1.yaml", content: text }]);
   * if (outcome.ok) console.log(outcome.result.objects);
   */
  compose(input: Input): Outcome<api.Composition> {
    return this.#core.attempt("compose", { files: filesOf(input), prices: this.#prices });
  }

  /**
   * The same objects as text: YAML, JSON, or the form that a delivery tool takes. `project` names a
   * Pulumi program, which is otherwise named after its clusters.
   */
  render(input: Input, format: api.Format = "yaml", project?: string): Outcome<api.Rendered> {
    const files = filesOf(input);
    return this.#core.attempt("render", { files, format, project, prices: this.#prices });
  }

  /**
   * Finds every fault in requests or manifests, and says how many pools it has seen. A pool that
   * needs a build by kustomize or Flux is `cannot-tell`.
   */
  check(input: Input, options?: ReviewOptions): api.Verdict {
    const repository = { files: filesOf(input) };
    const args = { repository, allow: options?.allow, prices: this.#prices };
    return this.#core.run("checkRepository", args) as api.Verdict;
  }

  /**
   * Says what a change does to each object, to the nodes and to the monthly ceiling. A gate must
   * look at `needsReview` as well as `impact`.
   *
   * @example
   * composer.plan([], request); // A plan from nothing.
   */
  plan(before: Input, after: Input, options?: ReviewOptions): Outcome<api.PlanResult> {
    return this.#core.attempt("planRepositories", {
      old: { files: filesOf(before) },
      new: { files: filesOf(after) },
      allow: options?.allow,
      prices: this.#prices,
    });
  }

  /** A request's schema, with the keys and defaults of this chart or of the newest known. */
  requestSchema(chartVersion?: api.ChartVersion): JsonSchema {
    return this.#core.run("requestSchema", { chartVersion }) as JsonSchema;
  }

  /** The schema of the values of this chart, or of the newest known. */
  valuesSchema(chartVersion?: api.ChartVersion): JsonSchema {
    return this.#core.run("valuesSchema", { chartVersion }) as JsonSchema;
  }
}

function filesOf(input: Input): EncodedFile[] {
  if (Array.isArray(input)) return encodeFiles(input);
  return [encodeFile({ name: "", content: toJson(input) })];
}
