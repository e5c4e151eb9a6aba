/** `ally import`. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { typedDate } from "../../domain/typedDate.ts"
import { Collector } from "../../record/Collector.ts"
import { Importer } from "../../record/Importer.ts"
import { Routes } from "../../record/Routes.ts"
import { tellingHost } from "../../threads/HostSignal.ts"
import { action } from "../kit/command.ts"
import { newFile, writeWhole } from "../kit/newFile.ts"
import { importWords, previewWords } from "./historyWords.ts"
import { pathOption, textOption } from "../kit/options.ts"
import { note, result } from "../kit/output.ts"
import { planWords } from "../sync/planWords.ts"
import { progressBar } from "../kit/progress.ts"
import { consent } from "../kit/prompts.ts"
import { inScope } from "../teams/teamOptions.ts"

const projectsIn = Effect.fnUntraced(function* (typed: string) {
  yield* (yield* Collector).drain
  return yield* (yield* Routes).allAt(typed)
})

export const importHistory = action(
  {
    project: pathOption("project", "DIR", "Only the project that this folder is in"),
    since: textOption("since", "DATE", "Only turns from this day on, such as 2026-12-31"),
    team: textOption("team", "TEAM", "Also share these events with this team"),
    results: pathOption("results", "FILE", "Write each event's result to this new file, as JSON Lines"),
  },
  Effect.fn("ally import")(
    function* (options) {
      const since = options.since !== undefined ? yield* typedDate(options.since) : 0
      const file = options.results !== undefined ? yield* newFile("--results", options.results) : undefined
      const projects = options.project !== undefined ? yield* projectsIn(options.project) : null
      const { team = null } = yield* inScope(options.team)

      const { account, preview, plan, run, outcomes } = yield* (yield* Importer).prepare({ projects, since, team })
      if (plan !== null) yield* consent(`${previewWords(preview)}\n\n${planWords(plan.terms, account.url)}`)
      else if (preview.events > 0) yield* note("Going on with the import that you confirmed earlier.")

      const report = yield* Effect.scoped(Effect.flatMap(progressBar(preview.events, "events"), run)).pipe(
        Effect.tapError(() => note("The import stopped. What arrived is kept, and the same command sends the rest.")),
      )
      if (file !== undefined)
        yield* writeWhole(
          file,
          Stream.map(outcomes, (each) => `${JSON.stringify(each)}\n`),
        )
      yield* result(report, () => importWords(report, team !== null))
    },
    Effect.scoped,
    tellingHost,
  ),
)
