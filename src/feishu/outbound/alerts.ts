/** Tells a chat of what calls for a person: Codex's requests, and news of the threads that it watches. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { randomId } from "../../domain/digest.ts"
import { logFailure } from "../../domain/logFailure.ts"
import type { ChatSurface } from "../../domain/surface.ts"
import type { Notice, Telling } from "../../threads/Audience.ts"
import { Replies } from "../Replies.ts"
import { askedCard, settledCard } from "../words/requestCards.ts"
import { watchedCard } from "../words/threadCards.ts"

const alertTags = ["Asked", "Settled", "Watched", "RequestDeclined"] as const
export type Alert = Extract<Notice, { readonly _tag: (typeof alertTags)[number] }>

export const isAlert = (notice: Notice): notice is Alert => alertTags.some((tag) => tag === notice._tag)

export type TellAlert = (telling: Telling, surface: ChatSurface, alert: Alert) => Effect.Effect<void, SqlError>

const requestKey = (request: string): string => `request ${request}`

export const makeAlerts: Effect.Effect<TellAlert, never, Replies> = Effect.gen(function* () {
  const replies = yield* Replies

  // Requests die with their host, and their cards must not outlive them.
  yield* replies
    .withButtons(requestKey(""))
    .pipe(
      Effect.flatMap(
        Effect.forEach(({ assistant, surface, key, card }) =>
          replies.amend(assistant, surface, key, (words) => settledCard(words, card, "withdrawn")),
        ),
      ),
      logFailure,
    )

  return ({ assistant, handle, turn }, surface, alert) => {
    switch (alert._tag) {
      case "Asked":
        return replies.show(assistant, surface, requestKey(alert.request), (words) =>
          askedCard(words, handle, alert.request, alert.ask),
        )
      case "Settled":
        return replies.amend(assistant, surface, requestKey(alert.request), (words) =>
          settledCard(words, askedCard(words, handle, alert.request, alert.ask), alert.outcome),
        )
      case "RequestDeclined":
        return replies.say(assistant, surface, (words) => `[${handle}]\n${words.requestDeclined(alert.gist)}`)
      case "Watched":
        return replies.show(assistant, surface, `watched ${turn ?? randomId()}`, (words) =>
          watchedCard({ words, surface }, handle, alert),
        )
    }
  }
})
