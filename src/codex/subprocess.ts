// `Command` of @effect/platform always detaches its child, which then has no terminal, so these use Node directly.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { execFile, spawn } from "node:child_process"
import { constants } from "node:os"

export class NotRunnable extends Schema.TaggedError<NotRunnable>()("NotRunnable", { detail: Schema.String }) {}

export interface Launch {
  readonly cwd?: string
  readonly env?: NodeJS.ProcessEnv
}

/** Which of this process's streams takes a child's stdout. */
export type OutputStream = "stdout" | "stderr"

export interface Output {
  readonly succeeded: boolean
  readonly stdout: string
  readonly stderr: string
}

/** Runs a short command to its end, whatever its exit code. */
export const capture = (
  file: string,
  args: ReadonlyArray<string>,
  launch: Launch = {},
): Effect.Effect<Output, NotRunnable> =>
  Effect.async((resume, signal) => {
    try {
      const child = execFile(file, args, { ...launch, signal, timeout: 30_000 }, (error, stdout, stderr) =>
        resume(
          typeof error?.code === "string"
            ? new NotRunnable({ detail: error.message })
            : Effect.succeed({ succeeded: error === null, stdout, stderr }),
        ),
      )
      child.stdin?.end()
    } catch (error) {
      // Node throws some failures to start, such as a program built for another processor, and reports the rest.
      resume(new NotRunnable({ detail: String(error) }))
    }
  })

// Ctrl-C signals the whole foreground group. While a child has the terminal, the key is meant for the child.
const ignoreCtrlC = Effect.acquireRelease(
  Effect.sync(() => {
    const listeners = process.listeners("SIGINT")
    const ignore = (): void => {}
    process.on("SIGINT", ignore)
    for (const listener of listeners) process.off("SIGINT", listener)
    return { listeners, ignore }
  }),
  ({ listeners, ignore }) =>
    Effect.sync(() => {
      for (const listener of listeners) process.on("SIGINT", listener)
      process.off("SIGINT", ignore)
    }),
)

/** Lends this terminal to a command and gives its exit code as a shell would. */
export const runInTerminal = (
  file: string,
  args: ReadonlyArray<string>,
  { output = "stdout", ...launch }: Launch & { readonly output?: OutputStream },
): Effect.Effect<number, NotRunnable> =>
  Effect.async<number, NotRunnable>((resume) => {
    const child = spawn(file, args, { ...launch, stdio: ["inherit", process[output].fd, "inherit"] })
    child.on("error", (error) => resume(new NotRunnable({ detail: error.message })))
    child.on("exit", (code, signal) => resume(Effect.succeed(signal ? 128 + constants.signals[signal] : (code ?? 1))))
    return Effect.async<void>((ended) => {
      child.on("exit", () => ended(Effect.void))
      if (!child.kill("SIGTERM")) ended(Effect.void)
    })
  }).pipe((run) => Effect.scoped(Effect.zipRight(ignoreCtrlC, run)))
