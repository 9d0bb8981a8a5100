import { join } from "node:path";
import { pathToFileURL } from "node:url";

export type Package = typeof import("../../src/index.js");

/** The folder outside the checkout in which the tarball is installed. */
export function outside(path = ""): string {
  return join(process.env.OUTSIDE ?? "", path);
}

/** The package as a program in that folder imports it. */
export async function installed(): Promise<Package> {
  return (await import(pathToFileURL(outside("entry.js")).href)) as Package;
}
