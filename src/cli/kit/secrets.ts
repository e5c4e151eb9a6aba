/** Secrets come from the environment, a hidden prompt or stdin, and never from an argument. */
import type * as Options from "@effect/cli/Options"
import * as Prompt from "@effect/cli/Prompt"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { switchOption } from "./options.ts"
import { note } from "./output.ts"
import { ask, canAsk, type Declined } from "./prompts.ts"

export class SecretRequired extends Schema.TaggedError<SecretRequired>()("SecretRequired", {
  label: Schema.String,
  variable: Schema.String,
}) {}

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

type Asked = Effect.Effect<Redacted.Redacted, SecretRequired | Declined, Prompt.Prompt.Environment>

/** From the environment, else a hidden prompt, else the next line of stdin. With `fromStdin`, what is piped in wins. */
export const secret: (wanted: Secret, fromStdin?: boolean) => Asked = Effect.fn("secret")(
  function* (wanted, fromStdin) {
    const entered = (yield* canAsk)
      ? Effect.map(ask(Prompt.password({ message: wanted.label })), Redacted.value)
      : readPipedLine
    const piped = fromStdin && !process.stdin.isTTY
    const given = (yield* piped ? entered : Effect.orElse(Config.string(wanted.variable), () => entered)).trim()
    return given === "" ? yield* new SecretRequired(wanted) : Redacted.make(given)
  },
)

/** As `secret`, but a person types it twice, since a slip would lock them out. */
export const newSecret: typeof secret = Effect.fn("newSecret")(function* (wanted, fromStdin) {
  const first = yield* secret(wanted, fromStdin)
  if (!(yield* canAsk)) return first
  const second = yield* secret({ ...wanted, label: `the same ${wanted.label} again` })
  if (Redacted.value(first) === Redacted.value(second)) return first
  yield* note("Those differ. Try again.")
  return yield* newSecret(wanted, fromStdin)
})

export const PASSWORD: Secret = { label: "password", variable: "ALLY_PASSWORD" }

export const passwordStdin: Options.Options<boolean> = switchOption("password-stdin", "Read the password from stdin")
