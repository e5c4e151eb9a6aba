/** Questions to the user. They are asked on stderr, so that stdout holds only the result. */
import * as Prompt from "@effect/cli/Prompt"
import * as Terminal from "@effect/platform/Terminal"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CommonFlags, note } from "./output.ts"
import { printableLine } from "./text.ts"

/** There was no terminal to ask on, and no `--yes`. */
export class ConsentRequired extends Schema.TaggedError<ConsentRequired>()("ConsentRequired", {
  plan: Schema.String,
}) {}

/** The user said no, or left a question with Ctrl-C. */
export class Declined extends Schema.TaggedError<Declined>()("Declined", {}) {}

/** Whether a person is there to answer. */
export const canAsk: Effect.Effect<boolean> = Effect.sync(() => Boolean(process.stdin.isTTY && process.stderr.isTTY))

export const ask = <A>(prompt: Prompt.Prompt<A>): Effect.Effect<A, Declined, Prompt.Prompt.Environment> =>
  Prompt.run(prompt).pipe(
    Effect.updateService(Terminal.Terminal, (terminal) => ({
      ...terminal,
      display: (text) => Effect.sync(() => void process.stderr.write(text)),
    })),
    Effect.mapError(() => new Declined()),
  )

/** Shows `plan`, in whole sentences, and succeeds only if the user agrees to it or passed `--yes`. */
export const consent: (plan: string) => Effect.Effect<void, ConsentRequired | Declined, Prompt.Prompt.Environment> =
  Effect.fn("consent")(function* (plan) {
    const { yes } = yield* CommonFlags
    if (!yes && !(yield* canAsk)) return yield* new ConsentRequired({ plan })
    yield* note(plan)
    if (!yes && !(yield* ask(Prompt.confirm({ message: "Go ahead?" })))) return yield* new Declined()
  })

/** Asks for one line that is no secret. Nothing without a terminal, or if the answer is empty. */
export const askLine: (label: string) => Effect.Effect<string | undefined, Declined, Prompt.Prompt.Environment> =
  Effect.fn("askLine")(function* (label) {
    const answer = (yield* canAsk) ? yield* ask(Prompt.text({ message: printableLine(label) })) : ""
    return answer.trim() || undefined
  })
