/** Questions to the user. They are asked on stderr, so that stdout holds only the result. */
import * as Prompt from "@effect/cli/Prompt"
import * as Terminal from "@effect/platform/Terminal"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { CommonFlags, note } from "./output.ts"
import { oneLine } from "./text.ts"

/** There was no terminal to ask on, and no `--yes`. */
export class ConsentRequired extends Schema.TaggedError<ConsentRequired>()("ConsentRequired", {
  plan: Schema.String,
}) {}

/** The user said no, or left a question with Ctrl-C. */
export class Declined extends Schema.TaggedError<Declined>()("Declined", {}) {}

export class SecretRequired extends Schema.TaggedError<SecretRequired>()("SecretRequired", {
  label: Schema.String,
  variable: Schema.String,
}) {}

/** Whether a person is there to answer. */
export const canAsk: Effect.Effect<boolean> = Effect.sync(() => Boolean(process.stdin.isTTY && process.stderr.isTTY))

const ask = <A>(prompt: Prompt.Prompt<A>): Effect.Effect<A, Declined, Prompt.Prompt.Environment> =>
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

/** Asks for one line that is no secret. None without a terminal, or if the answer is empty. */
export const askLine: (label: string) => Effect.Effect<Option.Option<string>, Declined, Prompt.Prompt.Environment> =
  Effect.fn("askLine")(function* (label) {
    const answer = (yield* canAsk) ? yield* ask(Prompt.text({ message: oneLine(label) })) : ""
    return Option.liftPredicate(answer.trim(), (text) => text !== "")
  })

/** The next line of piped input, or "" at its end. What follows it is left for the next secret. */
const readPipedLine = Effect.async<string>((resume) => {
  const { stdin } = process
  if (stdin.isTTY || stdin.readableEnded) return resume(Effect.succeed(""))
  let line = ""
  const finish = () => {
    stdin.off("readable", read).off("end", finish)
    resume(Effect.succeed(line))
  }
  const read = () => {
    for (let char: unknown; (char = stdin.read(1)) !== null; line += char) if (char === "\n") return finish()
  }
  stdin.setEncoding("utf8").on("readable", read).on("end", finish)
  read()
})

export interface Secret {
  /** What the user knows it as, such as "App Secret". */
  readonly label: string
  /** The environment variable that may hold it. */
  readonly variable: string
}

/** Takes a secret from the environment, else from a hidden prompt, else from the next line of stdin. */
const optionalSecret: (
  secret: Secret,
) => Effect.Effect<Option.Option<Redacted.Redacted>, Declined, Prompt.Prompt.Environment> = Effect.fn("optionalSecret")(
  function* ({ label, variable }) {
    const given = yield* Config.string(variable).pipe(
      Effect.orElse(() =>
        Effect.if(canAsk, {
          onTrue: () => Effect.map(ask(Prompt.password({ message: label })), Redacted.value),
          onFalse: () => readPipedLine,
        }),
      ),
    )
    return given.trim() === "" ? Option.none() : Option.some(Redacted.make(given.trim()))
  },
)

/** As `optionalSecret`, but an empty answer fails. */
export const secret = (
  wanted: Secret,
): Effect.Effect<Redacted.Redacted, SecretRequired | Declined, Prompt.Prompt.Environment> =>
  Effect.flatMap(
    optionalSecret(wanted),
    Option.match({ onNone: () => new SecretRequired(wanted), onSome: Effect.succeed }),
  )

const PASSWORD: Secret = { label: "password", variable: "ALLY_PASSWORD" }

/** An account's password. Under `--password-stdin`, what is piped in wins over the environment. */
export const password: (
  fromStdin: boolean,
) => Effect.Effect<Redacted.Redacted, SecretRequired | Declined, Prompt.Prompt.Environment> = Effect.fn("password")(
  function* (fromStdin) {
    if (!fromStdin || process.stdin.isTTY) return yield* secret(PASSWORD)
    const line = (yield* readPipedLine).trim()
    return line === "" ? yield* new SecretRequired(PASSWORD) : Redacted.make(line)
  },
)

/** As `password`, but a person types it twice, since a slip would lock them out. */
export const newPassword: typeof password = Effect.fn("newPassword")(function* (fromStdin) {
  const first = yield* password(fromStdin)
  if (!(yield* canAsk)) return first
  const second = yield* secret({ ...PASSWORD, label: "the same password again" })
  if (Redacted.value(first) === Redacted.value(second)) return first
  yield* note("Those differ. Try again.")
  return yield* newPassword(fromStdin)
})
