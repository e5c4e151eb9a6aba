import { expect, layer } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { spawnAppServer } from "../../src/codex/appServer.ts"
import { codexLayer, scopedWorld, serverOptions, startProgram } from "./harness.ts"

layer(codexLayer(), { excludeTestServices: true })("openTerminal", (it) => {
  it.scoped("carries a thread on in the official UI, through every kind of scripted turn", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const { model, workspace } = world
      const { home, socketPath: relaySocketPath } = serverOptions(world)
      yield* spawnAppServer(serverOptions(world))
      yield* Effect.promise(async () => {
        const threadId = await world.codexExec("earlier")
        const terminal = startProgram(world, "open", { home, workspace, relaySocketPath, threadId })
        await terminal.waitFor("echo: earlier")

        const held = model.hold("你好")
        await terminal.submit("你好")
        expect(await model.request("你好")).toMatchObject({
          userTexts: ["earlier", "你好"],
          assistantTexts: ["echo: earlier"],
        })
        held.release("released at last")
        await terminal.waitFor("released at last")

        model.askToRun("run it", "echo ran > ran.txt")
        model.askToWrite("write it", "written.txt", "written")
        model.askQuestion("ask it", "Which colour?", ["Red", "Blue"])
        for (const [prompt, dialog] of [
          ["run it", "run the following command?"],
          ["write it", "make the following edits?"],
          ["ask it", "Which colour?"],
        ] as const) {
          await terminal.submit(prompt)
          await terminal.waitFor(dialog)
          terminal.press("enter")
          await terminal.waitFor(`echo: ${prompt}`)
        }
        expect(readFileSync(join(workspace, "ran.txt"), "utf8")).toBe("ran\n")
        expect(readFileSync(join(workspace, "written.txt"), "utf8")).toBe("written\n")
        expect(await model.toolOutput("ask it")).toContain("Red")

        model.fail("break it", "out of order")
        await terminal.submit("break it")
        await terminal.waitFor("out of order")
        await terminal.submit("/quit")
        await terminal.waitFor("Codex exited with 0")
      })
    }),
  )

  it.scoped("fails rather than run a server of its own when the relay is down", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const { home, cwd: workspace, socketPath: relaySocketPath } = serverOptions(world)
      const threadId = yield* Effect.promise(() => world.codexExec("earlier"))
      const terminal = startProgram(world, "open", { home, workspace, relaySocketPath, threadId })
      expect(yield* Effect.promise(() => terminal.waitFor("Codex exited with 1"))).not.toContain("echo: earlier")
    }),
  )
})
