import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

export default defineConfig({
  globalSetup: "./test/support/install.ts",
  forbidOnly: true,
  workers: 1,
  reporter: "list",
  use: {
    // The global setup sets it, before the workers read this file.
    baseURL: process.env.PAGE_URL,
    launchOptions: { executablePath: chromium, args: ["--disable-gpu", "--disable-quic"] },
    viewport: { width: 1000, height: 800 },
  },
  projects: [
    { name: "test", testDir: "test" },
    { name: "bench", testDir: "bench" },
  ],
});
