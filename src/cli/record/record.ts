/** `ally record …` */
import * as Effect from "effect/Effect"
import { shortId } from "../../domain/naming.ts"
import { Backfill } from "../../record/Backfill.ts"
import { Collector } from "../../record/Collector.ts"
import { type Exclusion, Exclusions } from "../../record/Exclusions.ts"
import { Journal } from "../../record/Journal.ts"
import { Recording } from "../../record/Recording.ts"
import { Assistants } from "../../threads/Assistants.ts"
import { HostSignal } from "../../threads/HostSignal.ts"
import { existingFolder } from "../../threads/workspace.ts"
import { command, group, WrongUsage } from "../kit/command.ts"
import { backfillWords, surveyWords } from "./historyWords.ts"
import { pathOption, textOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { progressBar } from "../kit/progress.ts"
import { consent } from "../kit/prompts.ts"
import { projectOrTask, taskOption } from "./taskOptions.ts"

const drain = Effect.flatMap(Collector, (collector) => collector.drain)

const homeOptions = {
  codexHome: pathOption("codex-home", "DIR", "Only this Codex home"),
  assistant: textOption("assistant", "NAME", "Only this assistant's Codex home"),
}

/** Nothing when no home is named. */
const namedHome = Effect.fnUntraced(function* ({
  codexHome,
  assistant,
}: Record<keyof typeof homeOptions, string | undefined>) {
  if (codexHome !== undefined && assistant !== undefined) {
    return yield* new WrongUsage({ problem: "Give --codex-home or --assistant, not both" })
  }
  if (assistant !== undefined) return (yield* (yield* Assistants).get(assistant)).codexHome
  return codexHome === undefined ? undefined : yield* existingFolder(codexHome)
})

const enable = command(
  "enable",
  "Capture prompts and answers on this machine",
  homeOptions,
  Effect.fn("ally record enable")(function* (options) {
    const recording = yield* Recording
    const only = yield* namedHome(options)
    const where = only ?? `${(yield* recording.homes).map(({ path }) => path).join(", ")} and later assistants' homes`
    yield* consent(
      `Ally will add its hooks to hooks.json in ${where}, and have Codex trust those hooks and no others. ` +
        "Prompts and final answers will be kept on this machine, with recognised secrets masked. " +
        "They are uploaded only under `ally sync enable`.",
    )
    yield* drain
    const homes = yield* recording.enable(only)
    const next = "Restart any Codex that is open. See what is captured with: ally tasks --local"
    yield* result({ homes }, `${["Recording in:", ...homes].join("\n  ")}\n${next}`)
  }),
)

const disable = command(
  "disable",
  "Stop capturing, and remove Ally's hooks",
  homeOptions,
  Effect.fn("ally record disable")(function* (options) {
    const only = yield* namedHome(options)
    yield* drain
    const homes = yield* (yield* Recording).disable(only)
    yield* drain
    const removed = `${["Removed Ally's hooks from:", ...homes].join("\n  ")}\nWhat was captured is kept.`
    yield* result({ homes }, homes.length > 0 ? removed : "There were no hooks of Ally's to remove.")
  }),
)

const backfill = command(
  "backfill",
  "Copy earlier Codex threads into the journal",
  homeOptions,
  Effect.fn("ally record backfill")(function* (options) {
    const { survey, copy } = yield* Backfill
    const found = yield* survey(yield* namedHome(options))
    const threads = found.homes.reduce((sum, home) => sum + home.threads.length, 0)
    if (threads > 0) yield* consent(surveyWords(found))
    const report = yield* Effect.scoped(Effect.flatMap(progressBar(threads, "threads"), (moved) => copy(found, moved)))
    yield* result(report, threads > 0 ? backfillWords(report) : "Codex has no threads to copy.")
  }),
)

const subjectOptions = {
  project: pathOption("project", "DIR", "The project that this folder is in"),
  task: taskOption,
}

const namedSubject = Effect.fnUntraced(function* (options: Record<keyof typeof subjectOptions, string | undefined>) {
  const subject = yield* projectOrTask(options)
  yield* drain
  return "task" in subject ? { task: yield* (yield* Journal).resolve(subject.task) } : subject
})

const nameOf = ({ id, folder }: Exclusion): string => folder ?? `task ${shortId(id)}`

const exclude = command(
  "exclude",
  "Capture nothing more of a project or a task",
  subjectOptions,
  Effect.fn("ally record exclude")(function* (options) {
    const changed = yield* (yield* Exclusions).exclude(yield* namedSubject(options))
    yield* (yield* HostSignal).notify
    const words = `Excluded ${nameOf(changed)}. What was captured stays; \`ally delete ID\` removes a task.`
    yield* result({ ...changed, excluded: true }, words)
  }),
)

const include = command(
  "include",
  "Capture an excluded project or task again",
  subjectOptions,
  Effect.fn("ally record include")(function* (options) {
    const changed = yield* (yield* Exclusions).include(yield* namedSubject(options))
    const words =
      changed.within === null
        ? `Capturing ${nameOf(changed)} from now on.`
        : `Still not capturing ${nameOf(changed)}: it lies in ${changed.within}, which is excluded. Include that too.`
    yield* result({ ...changed, excluded: changed.within !== null }, words)
  }),
)

export const record = group([enable, disable, backfill, exclude, include])
