/** `ally import`. */
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { dirname, resolve } from "node:path"
import { typedDate } from "../../domain/typedDate.ts"
import { Collector } from "../../record/Collector.ts"
import { Importer } from "../../record/Importer.ts"
import { Routes } from "../../record/Routes.ts"
import { tellingHost } from "../../threads/HostSignal.ts"
import { existingFolder } from "../../threads/workspace.ts"
import { action, WrongUsage } from "../kit/command.ts"
import { importWords, previewWords } from "./historyWords.ts"
import { expandHome, textOption } from "../kit/options.ts"
import { note, result } from "../kit/output.ts"
import { planWords } from "../sync/planWords.ts"
import { progressBar } from "../kit/progress.ts"
import { consent } from "../kit/prompts.ts"
import { inScope } from "../teams/teamOptions.ts"

/** Checked before anything is sent. */
const newFile = Effect.fnUntraced(function* (typed: string) {
  const file = resolve(expandHome(typed))
  yield* existingFolder(dirname(file))
  const taken = yield* (yield* FileSystem).exists(file)
  return taken ? yield* new WrongUsage({ problem: `${file} exists. Choose another file for --results` }) : file
})

const projectsIn = Effect.fnUntraced(function* (typed: string) {
  yield* (yield* Collector).drain
  return yield* (yield* Routes).allAt(expandHome(typed))
})

export const importHistory = action(
  {
    project: textOption("project", "DIR", "Only the project that this folder is in"),
    since: textOption("since", "DATE", "Only turns from this day on, such as 2026-12-31"),
    team: textOption("team", "TEAM", "Also share these events with this team"),
    results: textOption("results", "FILE", "Write each event's result to this new file, as JSON Lines"),
  },
  Effect.fn("ally import")(
    function* (options) {
      const since = Option.isSome(options.since) ? yield* typedDate(options.since.value) : 0
      const file = Option.isSome(options.results) ? yield* newFile(options.results.value) : undefined
      const projects = Option.isSome(options.project) ? yield* projectsIn(options.project.value) : null
      const { team = null } = yield* inScope(options.team)

      const { account, preview, plan, run, outcomes } = yield* (yield* Importer).prepare({ projects, since, team })
      if (plan !== null) yield* consent(`${previewWords(preview)}\n\n${planWords(plan.terms, account.url)}`)
      else if (preview.events > 0) yield* note("Going on with the import that you confirmed earlier.")

      const report = yield* Effect.scoped(Effect.flatMap(progressBar(preview.events, "events"), run)).pipe(
        Effect.tapError(() => note("The import stopped. What arrived is kept, and the same command sends the rest.")),
      )
      if (file !== undefined) {
        const text = Stream.map(outcomes, (outcome) => `${JSON.stringify(outcome)}\n`)
        yield* Stream.run(Stream.encodeText(text), (yield* FileSystem).sink(file, { flag: "wx", mode: 0o600 }))
      }
      yield* result(report, () => importWords(report))
    },
    Effect.scoped,
    tellingHost,
  ),
)
