// Packs the package, installs it outside the checkout beside a copy of the example, and serves that.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { build, preview } from "vite";

const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

export default async function install(): Promise<() => Promise<void>> {
  const root = mkdtempSync(join(tmpdir(), "gpu-pool-js-"));
  const npm = (cwd: string, ...args: string[]) =>
    execFileSync("npm", [...args, "--loglevel=error"], { cwd, stdio: ["ignore", "ignore", 2] });

  const isSource = (path: string) => !["dist", "node_modules"].includes(basename(path));
  cpSync("example", root, { recursive: true, filter: isSource });
  npm(".", "pack", "--pack-destination", root);
  const tarball = readdirSync(root).find((name) => name.endsWith(".tgz")) ?? "";
  npm(root, "pkg", "set", `dependencies.gpu-pool-composer=file:${tarball}`);
  npm(root, "install", "--prefer-offline");
  writeFileSync(join(root, "entry.js"), 'export * from "gpu-pool-composer";\n');

  await build({
    root,
    logLevel: "warn",
    build: {
      rolldownOptions: {
        input: { index: join(root, "index.html"), probe: join(root, "probe.ts") },
        preserveEntrySignatures: "exports-only",
        output: { entryFileNames: "[name].js" },
      },
    },
  });
  const installed = join(root, "node_modules/gpu-pool-composer/dist");
  cpSync(installed, join(root, "dist/unbundled"), { recursive: true });

  const headers = { "Content-Security-Policy": POLICY };
  const server = await preview({ root, preview: { host: "127.0.0.1", port: 0, headers } });
  process.env.OUTSIDE = root;
  process.env.PAGE_URL = server.resolvedUrls?.local[0];
  return async () => {
    await server.close();
    rmSync(root, { recursive: true });
  };
}
