import type { CliApp } from "@effect/cli/CliApp"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import manifest from "../../package.json" with { type: "json" }
import { type ExitWith, type Section, WrongUsage } from "./kit/command.ts"
import { readCommandLine, readCommonFlags, type Request } from "./kit/commandLine.ts"
import type { Failure } from "./failures.ts"
import { CommonFlags, note, result } from "./kit/output.ts"

export class UnsupportedSystem extends Schema.TaggedError<UnsupportedSystem>()("UnsupportedSystem", {}) {}

const perform = <E, R>(
  request: Request<E, R>,
): Effect.Effect<void, E | WrongUsage | UnsupportedSystem, R | CliApp.Environment> => {
  switch (request._tag) {
    case "Help":
      return result({ help: request.text }, request.text)
    case "Version":
      return result({ version: manifest.version }, manifest.version)
    case "Mistake":
      return new WrongUsage({ problem: request.problem })
    case "Run":
      return process.platform === "win32"
        ? new UnsupportedSystem()
        : Effect.flatten(request.command.parse(request.args))
  }
}

/** Does what the command line asks, says how it went, and gives the exit code. */
export const run = <R>(
  sections: ReadonlyArray<Section<Failure | ExitWith, R>>,
  argv: ReadonlyArray<string>,
): Effect.Effect<number, never, R | CliApp.Environment> => {
  const flags = readCommonFlags(argv)
  const complain = (error: object, message: string) => (flags.json ? result({ error }, message) : note(message))

  const report = Effect.fnUntraced(function* (request: Request<unknown, unknown>, error: Failure | ExitWith) {
    if (error._tag === "ExitWith") return error.exitCode
    const { errorJson, explain } = yield* Effect.promise(() => import("./failures.ts"))
    const misused = error._tag === "WrongUsage"
    const message = misused && "path" in request ? `${explain(error)} See \`${request.path} --help\`.` : explain(error)
    yield* complain(errorJson(error, message), message)
    return misused ? 2 : 1
  })

  const reportBug = (defect: unknown): Effect.Effect<number> => {
    const message = `Ally hit a bug. Please report this:\n${Cause.pretty(Cause.die(defect))}`
    return Effect.as(complain({ code: "Bug", message }, message), 1)
  }

  return readCommandLine(sections, argv).pipe(
    Effect.flatMap((request) => Effect.catchAll(Effect.as(perform(request), 0), (error) => report(request, error))),
    Effect.catchAllDefect(reportBug),
    Effect.provideService(CommonFlags, flags),
  )
}
