import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  // The page's content security policy admits no data URLs.
  build: { assetsInlineLimit: 0 },
});
