/** What a card says. `cardLayout.ts` knows how Feishu wants it written. */
import * as Schema from "effect/Schema"

export const Button = Schema.Struct({
  label: Schema.String,
  style: Schema.Literal("primary", "default", "danger"),
  /** The caller's own note of what a click means. It never leaves this computer. */
  action: Schema.String,
})
export type Button = typeof Button.Type

export const Entry = Schema.Union(
  /** Shown literally, perhaps with a button beside it. */
  Schema.Struct({ text: Schema.String, button: Schema.optional(Button) }),
  /** Shown literally. */
  Schema.Struct({ code: Schema.String, language: Schema.optional(Schema.String) }),
  Schema.Struct({ markdown: Schema.String }),
)
export type Entry = typeof Entry.Type

export const Card = Schema.Struct({
  /** Plain text. */
  title: Schema.String,
  /** `busy` is for progress alone: such a card is only for show, and a version that Feishu refuses is dropped. */
  tone: Schema.Literal("neutral", "busy", "waiting", "success", "failure"),
  body: Schema.Array(Entry),
  buttons: Schema.Array(Button),
})
export type Card = typeof Card.Type

/** What a click brings back. */
export const ButtonValue = Schema.Struct({ card: Schema.String, index: Schema.NonNegativeInt })
export type ButtonValue = typeof ButtonValue.Type

/** The action of every button, those beside rows included. */
export const actionsOf = ({ body, buttons }: Card): ReadonlyArray<string> =>
  [...body.flatMap((entry) => ("button" in entry && entry.button ? [entry.button] : [])), ...buttons].map(
    ({ action }) => action,
  )
