/** Gets one reply into its chat, in a lesser form if Feishu refuses the full one. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { catalogues } from "./catalogue.ts"
import type { Connection } from "./Connections.ts"
import { FeishuApi, type OutgoingPost } from "./FeishuApi.ts"
import type { FeishuError } from "./FeishuError.ts"
import { type Block, maskContacts, maxPartBytes, split, toBlocks, toContent } from "./post.ts"

export interface Reply extends Omit<OutgoingPost, "content"> {
  readonly blocks: ReadonlyArray<Block>
}

/** Fails while the reply should stay queued. Succeeds with Feishu's refusal when it had to be given up. */
export type Deliver = (app: Connection, reply: Reply) => Effect.Effect<FeishuError | undefined, FeishuError>

const postsPerSecond = 5

const because =
  (...reasons: ReadonlyArray<FeishuError["reason"]>) =>
  (error: FeishuError): boolean =>
    reasons.includes(error.reason)

const isFinal = because("Audited", "TooLong", "AnchorGone", "Refused")

/** A lesser form has a uuid of its own, and the same one on every retry. */
const variant = (reply: Reply, suffix: string, blocks: ReadonlyArray<Block>): Reply => ({
  ...reply,
  uuid: `${reply.uuid}-${suffix}`,
  blocks,
})

export const makeDelivery: Effect.Effect<Deliver, never, FeishuApi> = Effect.gen(function* () {
  const api = yield* FeishuApi
  const recentPosts = new Map<string, ReadonlyArray<number>>()

  // Waiting is free, while a call refused for its rate still counts against the tenant's monthly quota.
  const paced = Effect.fn("delivery.paced")(function* (app: Connection, { blocks, ...post }: Reply) {
    const recent = recentPosts.get(post.chatId) ?? []
    const wait = (recent.at(-postsPerSecond) ?? -Infinity) + 1001 - (yield* Clock.currentTimeMillis)
    if (wait > 0) yield* Effect.sleep(Math.min(wait, 1001))
    yield* api.send(app, { ...post, content: toContent(blocks) })
    recentPosts.set(post.chatId, [...recent, yield* Clock.currentTimeMillis].slice(-postsPerSecond))
  })

  const anchoredOrNot = (app: Connection, reply: Reply): Effect.Effect<void, FeishuError> =>
    Effect.catchIf(paced(app, reply), because("AnchorGone"), () => paced(app, { ...reply, topicAnchor: undefined }))

  const wholeOrSplit = (app: Connection, reply: Reply): Effect.Effect<void, FeishuError> =>
    Effect.catchIf(anchoredOrNot(app, reply), because("TooLong"), () =>
      Effect.forEach(
        split(reply.blocks, maxPartBytes / 4),
        (part, index) => anchoredOrNot(app, variant(reply, String(index), part)),
        { discard: true },
      ),
    )

  return (app, reply) => {
    const words = catalogues[app.language]
    return wholeOrSplit(app, reply).pipe(
      Effect.catchIf(because("Audited"), () =>
        wholeOrSplit(app, variant(reply, "m", [...maskContacts(reply.blocks), { text: words.masked }])),
      ),
      Effect.as(undefined),
      Effect.catchIf(isFinal, (refusal) =>
        anchoredOrNot(
          app,
          variant(
            reply,
            "n",
            toBlocks(refusal.reason === "Audited" ? words.refusedByAudit : words.undeliverable(refusal.message)),
          ),
        ).pipe(
          Effect.catchIf(isFinal, () => Effect.void),
          Effect.as(refusal),
        ),
      ),
    )
  }
})
