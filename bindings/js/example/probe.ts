// What the tests and the benchmark call inside the built page. Only their build has this entry.
export { load } from "gpu-pool-composer";
export { checkForm } from "./src/form/check";
export { edited, initialState } from "./src/form/state";
