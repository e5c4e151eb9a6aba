import { defineConfig } from "vitest/config"
import { missing } from "./test/support/programs.ts"

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: missing.includes("chromium") ? ["test/web/**"] : [],
    globalSetup: ["test/build.ts", "test/postgres.ts", "test/programs.ts"],
    // Tests start the real Codex, which is slow on a busy machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    minWorkers: 1,
    maxWorkers: 2,
  },
})
