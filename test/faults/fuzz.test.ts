import { spawn } from "node:child_process"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, test } from "vitest"

test("every parser takes edited, very long and deeply nested input within 192 MB", { timeout: 150_000 }, async () => {
  const args = ["--max-old-space-size=192", "--import=tsx", join(import.meta.dirname, "fuzz.ts")]
  const fuzzer = spawn(process.execPath, args, { timeout: 140_000, killSignal: "SIGKILL" })
  const [steps, errors] = await Promise.all([text(fuzzer.stdout), text(fuzzer.stderr)])
  expect(steps.trim().split("\n").at(-1), errors).toBe("done")
})
