/** The newest version of each card, and how much of it Feishu has. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { randomUUID } from "node:crypto"
import { AssistantName } from "../../domain/ids.ts"
import { ChatSurface } from "../../domain/surface.ts"
import { firstRowOf, Flag, rowsOf } from "../../sql/rows.ts"
import { actionsOf, ButtonValue, Card } from "./card.ts"

const CardName = Schema.Struct({ assistant: AssistantName, surface: ChatSurface, key: Schema.String })
export type CardName = typeof CardName.Type

const CardJson = Schema.parseJson(Card)
const Strings = Schema.parseJson(Schema.Array(Schema.String))

const StoredCard = Schema.Struct({
  ...CardName.fields,
  id: Schema.String,
  card: CardJson,
  /** Every action it ever offered. An index is never reused, so a click on an old version cannot mean something new. */
  actions: Strings,
  /** It began as a `busy` card. */
  forShow: Flag,
  version: Schema.Number,
  /** The version of the first attempt to post, which is what Feishu may hold after a lost response. */
  firstTried: Schema.NullOr(Schema.Number),
  delivered: Schema.Number,
  messageId: Schema.NullOr(Schema.String),
  /** Digests of the entries that went out as literal posts. */
  spilled: Strings,
})
export type StoredCard = typeof StoredCard.Type

export type Delivered = Pick<StoredCard, "delivered" | "messageId" | "spilled">

export interface OpenCard extends CardName {
  readonly card: Card
}

export interface Click {
  readonly surface: ChatSurface
  readonly key: string
  readonly action: string
}

export interface CardStore {
  /** Names the card if there is something new to send. */
  readonly save: (
    name: CardName,
    card: Card,
    ifNew: "create" | "skip",
  ) => Effect.Effect<Pick<StoredCard, "id" | "forShow"> | undefined, SqlError>
  /** The card as it is to be sent now. */
  readonly beginSending: (id: string) => Effect.Effect<StoredCard | undefined, SqlError>
  readonly endSending: (id: string, outcome: Delivered) => Effect.Effect<void, SqlError>
  /** For a card that will not be sent. Its buttons then do nothing. */
  readonly forget: (id: string) => Effect.Effect<void, SqlError>
  readonly clicked: (assistant: AssistantName, value: unknown) => Effect.Effect<Click | undefined, SqlError>
  readonly withButtons: (keyPrefix: string) => Effect.Effect<ReadonlyArray<OpenCard>, SqlError>
}

/** Feishu lets a card be changed for this long. */
const lifetime = Duration.days(14)

const storedRow = firstRowOf(StoredCard)
const storedRows = rowsOf(StoredCard)
const encodeCard = Schema.encodeSync(CardJson)
const encodeStrings = Schema.encodeSync(Strings)
const isButtonValue = Schema.is(ButtonValue)

export const makeCardStore: Effect.Effect<CardStore, never, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const select = sql`
    SELECT id, assistant, surface, key, card, actions, for_show AS forShow, version, first_tried AS firstTried,
      delivered, message_id AS messageId, spilled
    FROM feishu_cards`

  return {
    save: Effect.fn("cardStore.save")(function* (name, card, ifNew) {
      const now = yield* Clock.currentTimeMillis
      const before = yield* storedRow(sql`
        ${select} WHERE assistant = ${name.assistant} AND surface = ${name.surface} AND key = ${name.key}`)
      const columns = {
        card: encodeCard(card),
        actions: encodeStrings(Arr.fromIterable(new Set([...(before?.actions ?? []), ...actionsOf(card)]))),
        has_buttons: Number(actionsOf(card).length > 0),
        version: (before?.version ?? 0) + 1,
        changed_at: now,
      }
      if (before !== undefined) {
        if (encodeCard(before.card) === columns.card) return undefined
        yield* sql`UPDATE feishu_cards SET ${sql.update(columns)} WHERE id = ${before.id}`
        return before
      }
      if (ifNew === "skip") return undefined

      const [id, forShow] = [randomUUID(), card.tone === "busy"]
      const row = { id, ...name, for_show: Number(forShow), ...columns }
      yield* sql`DELETE FROM feishu_cards WHERE changed_at < ${now - Duration.toMillis(lifetime)} AND delivered = version`
      yield* sql`INSERT INTO feishu_cards ${sql.insert(row)}`
      return { id, forShow }
    }),

    beginSending: Effect.fn("cardStore.beginSending")(function* (id) {
      yield* sql`UPDATE feishu_cards SET first_tried = version WHERE id = ${id} AND first_tried IS NULL AND delivered < version`
      return yield* storedRow(sql`${select} WHERE id = ${id}`)
    }),

    endSending: Effect.fn("cardStore.endSending")(function* (id, { delivered, messageId, spilled }) {
      const columns = { delivered, message_id: messageId, spilled: encodeStrings(spilled), first_tried: null }
      yield* sql`UPDATE feishu_cards SET ${sql.update(columns)} WHERE id = ${id}`
    }),

    forget: (id) => Effect.asVoid(sql`DELETE FROM feishu_cards WHERE id = ${id}`),

    clicked: Effect.fn("cardStore.clicked")(function* (assistant, value) {
      if (!isButtonValue(value)) return undefined
      const stored = yield* storedRow(sql`${select} WHERE id = ${value.card} AND assistant = ${assistant}`)
      const action = stored?.actions[value.index]
      if (stored === undefined || action === undefined || !actionsOf(stored.card).includes(action)) return undefined
      return { surface: stored.surface, key: stored.key, action }
    }),

    withButtons: (keyPrefix) => storedRows(sql`${select} WHERE has_buttons AND instr(key, ${keyPrefix}) = 1`),
  }
})
