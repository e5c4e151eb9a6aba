/** Where both transports hand over an event that is known to come from Feishu. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { ParseError } from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { ClickEvent, type ClickNeeds, receiveClick } from "./inbound/clicks.ts"
import type { Connection } from "./Connections.ts"
import { Inbox } from "./Inbox.ts"
import { addressedTo, MessageEvent } from "./inbound/message.ts"

export type EventNeeds = Inbox | ClickNeeds

/**
 * Takes the `event` of an envelope of the given type, and gives the body of the response, which Feishu awaits for
 * three seconds. A transport acknowledges only a success, so whatever must last is stored by then.
 */
export const receiveEvent: (
  connection: Connection,
  type: string,
  event: unknown,
) => Effect.Effect<object, ParseError | SqlError, EventNeeds> = Effect.fn("receiveEvent")(
  function* (connection, type, event) {
    if (type === "card.action.trigger")
      return yield* receiveClick(connection, yield* Schema.decodeUnknown(ClickEvent)(event))
    // Other kinds are acknowledged too, or Feishu would send each of them five times.
    if (type !== "im.message.receive_v1") return {}
    const message = addressedTo(connection.botId, yield* Schema.decodeUnknown(MessageEvent)(event))
    if (Option.isSome(message)) yield* (yield* Inbox).accept(connection.assistant, message.value)
    return {}
  },
)
