import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { CodexExecutable, TESTED_VERSION } from "../../src/codex/CodexExecutable.ts"
import { CODEX } from "../support/world.ts"
import { codexLayer, scopedWorld, startProgram } from "./harness.ts"

const locate = Effect.flatMap(CodexExecutable, (codex) => codex.locate)

const install = (path: string, script: string) => {
  rmSync(path, { force: true })
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  return path
}

it.scopedLive("finds the real Codex on PATH, past a file that cannot run", () =>
  Effect.gen(function* () {
    const world = yield* scopedWorld
    const [first, second] = [world.folder("first"), world.folder("second")]
    writeFileSync(join(first, "codex"), "")
    symlinkSync(CODEX, join(second, "codex"))
    const found = yield* Effect.provide(locate, codexLayer({ PATH: `${first}:${second}`, ALLY_CODEX: "" }))
    expect(found).toEqual({ path: join(second, "codex"), version: TESTED_VERSION, tested: true })
  }),
)

it.scopedLive("names a Codex that is missing, is something else or is too old", () =>
  Effect.gen(function* () {
    const { root } = yield* scopedWorld
    const failure = (settings: Record<string, string>) => Effect.flip(Effect.provide(locate, codexLayer(settings)))
    const other = install(join(root, "other"), "echo other 9.9.9")
    const old = install(join(root, "old"), "echo codex-cli 0.99.0")

    expect(yield* failure({ PATH: root })).toMatchObject({ _tag: "CodexMissing", command: "codex" })
    expect(yield* failure({ ALLY_CODEX: other })).toMatchObject({
      _tag: "CodexMissing",
      detail: "it does not report a Codex version",
    })
    expect(yield* failure({ ALLY_CODEX: old })).toMatchObject({ _tag: "CodexTooOld", path: old, version: "0.99.0" })
  }),
)

it.scopedLive("asks for the version once, and again after an upgrade behind the same link", () =>
  Effect.gen(function* () {
    const { root } = yield* scopedWorld
    const [link, target, calls] = [join(root, "codex"), join(root, "codex.js"), join(root, "calls")]
    const release = (version: string) => install(target, `echo ${version} >> '${calls}'; echo codex-cli ${version}`)
    symlinkSync(release("0.178.0"), link)
    yield* Effect.gen(function* () {
      yield* Effect.all([locate, locate, locate], { concurrency: "unbounded" })
      release("0.179.0")
      expect(yield* locate).toEqual({ path: link, version: "0.179.0", tested: false })
    }).pipe(Effect.provide(codexLayer({ ALLY_CODEX: link })))
    expect(readFileSync(calls, "utf8")).toBe("0.178.0\n0.179.0\n")
  }),
)

// The real `codex login` talks to OpenAI, so a script stands in for it.
it.scopedLive("login gets the terminal, the home and Ctrl-C, and its exit code is passed on", () =>
  Effect.gen(function* () {
    const world = yield* scopedWorld
    world.env.ALLY_CODEX = install(
      join(world.root, "codex"),
      `[ "$1" = --version ] && exec echo codex-cli 0.178.0
       trap 'exit 7' INT; [ -t 0 ] && echo "$1 for $CODEX_HOME"; read _`,
    )
    const terminal = startProgram(world, "login", { home: "/assistant" })
    yield* Effect.promise(() => terminal.waitFor("login for /assistant"))
    terminal.press("ctrl-c")
    expect(yield* Effect.promise(() => terminal.exited)).toBe(0)
    expect(terminal.screen()).toContain("Codex exited with 7")
  }),
)
