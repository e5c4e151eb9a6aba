/** Answers a click at once, and leaves its work to the inbox, where it takes its turn among the chat's messages. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { randomId } from "../../domain/digest.ts"
import { chatOf } from "../../domain/surface.ts"
import { Access } from "../Access.ts"
import { readAction } from "../words/buttons.ts"
import { catalogues } from "../words/catalogue.ts"
import type { Connection } from "../Connections.ts"
import { admission } from "./guests.ts"
import { Inbox } from "../Inbox.ts"
import { Replies } from "../Replies.ts"

export const ClickEvent = Schema.Struct({
  operator: Schema.Struct({ open_id: Schema.String }),
  action: Schema.Struct({ value: Schema.Unknown }),
  context: Schema.Struct({ open_chat_id: Schema.String }),
  /** New with each click, so a repeated delivery is known by it. */
  token: Schema.optional(Schema.String),
})
export type ClickEvent = typeof ClickEvent.Type

export interface Toast {
  readonly toast: { readonly type: "info" | "warning"; readonly content: string }
}

export type ClickNeeds = Access | Inbox | Replies

const toast = (type: Toast["toast"]["type"], content: string): Toast => ({ toast: { type, content } })

export const receiveClick: (connection: Connection, event: ClickEvent) => Effect.Effect<Toast, SqlError, ClickNeeds> =
  Effect.fn("receiveClick")(function* ({ assistant, language }, event) {
    const [access, inbox, replies] = yield* Effect.all([Access, Inbox, Replies])
    const words = catalogues[language]
    const sender = event.operator.open_id
    const click = yield* replies.clicked(assistant, event.action.value)
    const command = click && readAction(click.action)
    const chat = click && (yield* inbox.history(assistant, click.surface))
    // A card that was forwarded to another chat would act on the one that it came from.
    if (!click || !command || !chat || chatOf(click.surface).chatId !== event.context.open_chat_id) {
      return toast("warning", words.clickOutdated)
    }

    const inGroup = chat.person === null
    const admitted = admission(yield* access.roleOf(assistant, sender), command, { inGroup, bound: false })
    if (admitted !== "admitted") return toast("warning", words.clickForbidden)

    // Any other button names what it acts on, so a second tap changes nothing more. This one would make another thread.
    const once = command._tag === "New"
    const message = {
      id: `click ${once ? click.key : event.token || randomId()}`,
      ...chatOf(click.surface),
      inGroup,
      sender,
      writtenAt: yield* Clock.currentTimeMillis,
      text: `/${click.action.split(" ", 1)[0]}`,
      attachments: [],
    }
    const isNew = yield* inbox.accept(assistant, message, click.action)
    return once && !isNew ? toast("warning", words.clickOutdated) : toast("info", words.clickTaken)
  })
