/**
 * An import run of your own: `npx tsx scripts/import.ts [--yes]` previews what the server lacks of this device,
 * and with `--yes` sends it to the active account, privately.
 */
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as CodexExecutable from "../src/codex/CodexExecutable.ts"
import { record } from "../src/programs/record.ts"
import * as Importer from "../src/record/Importer.ts"
import * as LocalDatabase from "../src/sql/LocalDatabase.ts"

const program = Effect.gen(function* () {
  const importer = yield* Importer.Importer
  const { preview, plan, run } = yield* importer.prepare({ projects: null, since: 0, team: null })
  yield* Console.log({ preview, terms: plan?.terms })
  if (!process.argv.includes("--yes")) return
  yield* Console.log(yield* run((done) => Console.error(`${done} of ${preview.events}`)))
})

const services = Importer.layer.pipe(
  Layer.provide(record),
  Layer.provide([LocalDatabase.layer, CodexExecutable.layer]),
  Layer.provide(NodeFileSystem.layer),
)

NodeRuntime.runMain(program.pipe(Effect.scoped, Effect.provide(services)))
