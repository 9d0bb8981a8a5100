// Starts dist afresh, with the files that the repository keeps elsewhere.
import { cpSync, rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
cpSync("../go/core.wasm", "dist/core.wasm");
cpSync("../../schemas", "dist/schemas", { recursive: true });
cpSync("../../LICENSE", "LICENSE");
