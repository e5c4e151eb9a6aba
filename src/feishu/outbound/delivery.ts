/** Gets one reply into its chat, in a lesser form if Feishu refuses the full one. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { digest } from "../../domain/digest.ts"
import { actionsOf, type Card, type Entry } from "./card.ts"
import { bare, cardBlocks, cardContent } from "./cardLayout.ts"
import type { Delivered, StoredCard } from "./cardStore.ts"
import { catalogues } from "../words/catalogue.ts"
import type { Connection } from "../Connections.ts"
import { FeishuApi, type OutgoingPost } from "../FeishuApi.ts"
import type { FeishuError } from "../FeishuError.ts"
import { type Block, maskContacts, maxPartBytes, split, toBlocks, toContent } from "./post.ts"

export type Address = Pick<OutgoingPost, "chatId" | "topicAnchor" | "uuid">

/** Feishu's refusal, when some text had to be given up. */
type GivenUp = FeishuError | undefined

/** Each method fails only while the reply should stay queued. */
export interface Delivery {
  readonly post: (app: Connection, to: Address, blocks: ReadonlyArray<Block>) => Effect.Effect<GivenUp, FeishuError>
  /** Sends a card that has no buttons and will not change. */
  readonly fixedCard: (app: Connection, to: Address, card: Card) => Effect.Effect<GivenUp, FeishuError>
  readonly card: (
    app: Connection,
    to: Address,
    stored: StoredCard,
  ) => Effect.Effect<Delivered & { readonly refusal: GivenUp }, FeishuError>
}

const callsPerSecond = 5

const because =
  (...reasons: ReadonlyArray<FeishuError["reason"]>) =>
  (error: FeishuError): boolean =>
    reasons.includes(error.reason)

const isFinal = because("Audited", "TooLong", "AnchorGone", "Refused")

const unlessRefused = <A>(call: Effect.Effect<A, FeishuError>): Effect.Effect<A | undefined, FeishuError> =>
  Effect.catchIf(call, isFinal, () => Effect.succeed(undefined))

const entryDigest = (entry: Entry): string => digest(JSON.stringify(entry))

/** A lesser form has a uuid of its own, and the same one on every retry. */
const variant = (to: Address, name: string | number): Address => ({ ...to, uuid: digest(`${to.uuid} ${name}`) })

export const makeDelivery: Effect.Effect<Delivery, never, FeishuApi> = Effect.gen(function* () {
  const api = yield* FeishuApi
  const recentCalls = new Map<string, ReadonlyArray<number>>()

  // Waiting is free, while a call refused for its rate still counts against the tenant's monthly quota.
  const paced = Effect.fnUntraced(function* <A>(chatId: string, call: Effect.Effect<A, FeishuError>) {
    const recent = (): ReadonlyArray<number> => recentCalls.get(chatId) ?? []
    const wait = (recent().at(-callsPerSecond) ?? -Infinity) + 1001 - (yield* Clock.currentTimeMillis)
    if (wait > 0) yield* Effect.sleep(Math.min(wait, 1001))
    const outcome = yield* Effect.either(call)
    const now = yield* Clock.currentTimeMillis
    recentCalls.set(chatId, [...recent(), now].slice(-callsPerSecond))
    return yield* outcome
  })

  const send = (app: Connection, post: OutgoingPost): Effect.Effect<string, FeishuError> =>
    Effect.catchIf(paced(post.chatId, api.send(app, post)), because("AnchorGone"), () =>
      paced(post.chatId, api.send(app, { ...post, topicAnchor: undefined })),
    )

  const sendBlocks = (app: Connection, to: Address, blocks: ReadonlyArray<Block>): Effect.Effect<string, FeishuError> =>
    send(app, { ...to, type: "post", content: toContent(blocks) })

  const wholeOrSplit = (app: Connection, to: Address, blocks: ReadonlyArray<Block>): Effect.Effect<void, FeishuError> =>
    Effect.catchIf(sendBlocks(app, to, blocks), because("TooLong"), () =>
      Effect.forEach(split(blocks, maxPartBytes / 4), (part, index) => sendBlocks(app, variant(to, index), part)),
    )

  const post: Delivery["post"] = (app, to, blocks) => {
    const words = catalogues[app.language]
    return wholeOrSplit(app, to, blocks).pipe(
      Effect.catchIf(because("Audited"), () =>
        wholeOrSplit(app, variant(to, "masked"), [...maskContacts(blocks), { text: words.masked }]),
      ),
      Effect.as(undefined),
      Effect.catchIf(isFinal, (refusal) => {
        const notice = refusal.reason === "Audited" ? words.refusedByAudit : words.undeliverable(refusal.message)
        return Effect.as(unlessRefused(sendBlocks(app, variant(to, "notice"), toBlocks(notice))), refusal)
      }),
    )
  }

  const spill = (app: Connection, to: Address, blocks: ReadonlyArray<Block>): Effect.Effect<GivenUp, FeishuError> =>
    Effect.forEach(split(blocks, maxPartBytes), (part, index) => post(app, variant(to, `part ${index}`), part)).pipe(
      Effect.map((refusals) => refusals.find((refusal) => refusal !== undefined)),
    )

  const fixedCard: Delivery["fixedCard"] = Effect.fnUntraced(function* (app, to, card) {
    const content = cardContent(card, () => undefined)
    const sent = content && (yield* unlessRefused(send(app, { ...to, type: "interactive", content })))
    return sent ? undefined : yield* spill(app, to, cardBlocks(card))
  })

  const card: Delivery["card"] = Effect.fn("delivery.card")(function* (app, to, stored) {
    const { id, actions, messageId, spilled, forShow, version } = stored

    /** Gives the id of the message that now shows this form, if Feishu took it. */
    const put = (form: Card, address: Address): Effect.Effect<string | undefined, FeishuError> => {
      const content = cardContent(form, (action) => ({ card: id, index: actions.indexOf(action) }))
      if (content === undefined) return Effect.succeed(undefined)
      return unlessRefused(
        messageId === null
          ? send(app, { ...address, type: "interactive", content })
          : Effect.as(paced(to.chatId, api.patch(app, messageId, content)), messageId),
      )
    }
    // After a lost response Feishu keeps the version it got first, and the newer one's own place in the queue patches it.
    const delivered = messageId === null ? (stored.firstTried ?? version) : version
    const outcome = { delivered, messageId, spilled, refusal: undefined }
    const clickable = actionsOf(stored.card).length > 0
    // Progress that ended before it could be shown is no news.
    if (forShow && !clickable && messageId === null && delivered === version) return outcome

    const isNew = (entry: Entry): boolean => "button" in entry || !spilled.includes(entryDigest(entry))
    const unsaid = { ...stored.card, body: stored.card.body.filter(isNew) }
    const whole = yield* put(unsaid, to)
    if (whole !== undefined) return { ...outcome, messageId: whole }

    const refusal = forShow ? undefined : yield* spill(app, variant(to, version), cardBlocks(unsaid))
    // Nobody is offered a button for something they could not read.
    const small = refusal === undefined ? bare(stored.card) : { ...bare(stored.card), buttons: [] }
    const shown = messageId !== null || small.buttons.length > 0 ? yield* put(small, variant(to, "bare")) : undefined
    // A card that cannot be closed would look busy or open for ever.
    if (shown === undefined && messageId !== null && !clickable) yield* unlessRefused(api.recall(app, messageId))
    const said = forShow || refusal !== undefined ? [] : unsaid.body.map(entryDigest)
    return { delivered, messageId: shown ?? messageId, spilled: [...spilled, ...said], refusal }
  })

  return { post, fixedCard, card }
})
