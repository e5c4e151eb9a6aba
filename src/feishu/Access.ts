import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { randomInt } from "node:crypto"
import { sameSecret } from "../domain/digest.ts"
import type { AssistantName } from "../domain/ids.ts"
import type { ChatSurface } from "../domain/surface.ts"
import { foldTyped } from "../domain/text.ts"
import { firstRowOf, rowsOf } from "../sql/rows.ts"

export const codeLife: Duration.Duration = Duration.minutes(10)
const maxGuesses = 5

/** A guest may do less: see `inbound/guests.ts`. */
export const Role = Schema.Literal("allowed", "guest")
export type Role = typeof Role.Type

/** The role that a code gave. `closed`: no code is on offer, so the sender is owed no answer. */
export type Redemption = Role | "refused" | "closed"

/** Who may talk to an assistant's bot, and so run code on this machine. Nobody may at first. */
export class Access extends Context.Tag("ally/feishu/Access")<
  Access,
  {
    /** The open ids of all who have the role, by default `allowed`. */
    readonly people: (assistant: AssistantName, role?: Role) => Effect.Effect<ReadonlyArray<string>, SqlError>
    /** Nothing for a stranger. */
    readonly roleOf: (assistant: AssistantName, openId: string) => Effect.Effect<Role | undefined, SqlError>
    /** Whether the bot may speak in a chat: it is a group, or the private chat of someone still allowed. */
    readonly reaches: (assistant: AssistantName, surface: ChatSurface) => Effect.Effect<boolean, SqlError>
    /** Gives the role, by default `allowed`, in place of any other. */
    readonly allow: (assistant: AssistantName, openId: string, role?: Role) => Effect.Effect<void, SqlError>
    readonly deny: (assistant: AssistantName, openId: string) => Effect.Effect<void, SqlError>
    /** Makes a one-time code for the role, by default `allowed`, and voids any earlier one. */
    readonly offerCode: (
      assistant: AssistantName,
      role?: Role,
    ) => Effect.Effect<{ readonly code: Redacted.Redacted; readonly expiresAt: number }, SqlError>
    /** Voids the code if it is the one typed. For a code that was sent where it cannot be redeemed. */
    readonly withdrawCode: (assistant: AssistantName, typed: string) => Effect.Effect<void, SqlError>
    /** Gives `openId` the code's role if it typed the code in time. Anything else uses up one of a few guesses. */
    readonly redeem: (assistant: AssistantName, openId: string, typed: string) => Effect.Effect<Redemption, SqlError>
  }
>() {}

// Nearly forty bits with no look-alikes, from the system's generator: Effect's Random is predictable by design.
const alphabet = "abcdefghjkmnpqrstuvwxyz23456789"
const randomCode = Effect.sync(() => Array.from({ length: 8 }, () => alphabet[randomInt(alphabet.length)]).join(""))

const readCode = (typed: string): string => foldTyped(typed).replace(/[\s`\p{P}]/gu, "")

const personRows = rowsOf(Schema.Struct({ openId: Schema.String }))
const roleRow = firstRowOf(Schema.Struct({ role: Role }))
const offerRow = firstRowOf(Schema.Struct({ code: Schema.String, role: Role, expiresAt: Schema.Number }))

export const make: Effect.Effect<Access["Type"], never, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient

  const allow = Effect.fn("Access.allow")(function* (assistant: AssistantName, openId: string, role: Role = "allowed") {
    yield* sql`REPLACE INTO feishu_people (assistant, open_id, role) VALUES (${assistant}, ${openId}, ${role})`
  })

  return Access.of({
    allow,

    people: Effect.fn("Access.people")(function* (assistant, role = "allowed") {
      const rows = yield* personRows(sql`
        SELECT open_id AS openId FROM feishu_people WHERE assistant = ${assistant} AND role = ${role}`)
      return rows.map(({ openId }) => openId)
    }),

    roleOf: Effect.fn("Access.roleOf")(function* (assistant, openId) {
      const row = yield* roleRow(
        sql`SELECT role FROM feishu_people WHERE assistant = ${assistant} AND open_id = ${openId}`,
      )
      return row?.role
    }),

    reaches: Effect.fn("Access.reaches")(function* (assistant, surface) {
      const rows =
        yield* sql`SELECT 1 FROM feishu_reached_chats WHERE assistant = ${assistant} AND surface = ${surface}`
      return rows.length > 0
    }),

    deny: Effect.fn("Access.deny")(function* (assistant, openId) {
      yield* sql`DELETE FROM feishu_people WHERE assistant = ${assistant} AND open_id = ${openId}`
    }),

    offerCode: Effect.fn("Access.offerCode")(function* (assistant, role = "allowed") {
      const code = yield* randomCode
      const expiresAt = (yield* Clock.currentTimeMillis) + Duration.toMillis(codeLife)
      const offer = { assistant, code, role, expires_at: expiresAt, guesses_left: maxGuesses }
      yield* sql`REPLACE INTO feishu_pairings ${sql.insert(offer)}`
      return { code: Redacted.make(code), expiresAt }
    }),

    withdrawCode: Effect.fn("Access.withdrawCode")(function* (assistant, typed) {
      yield* sql`DELETE FROM feishu_pairings WHERE assistant = ${assistant} AND code = ${readCode(typed)}`
    }),

    redeem: Effect.fn("Access.redeem")(function* (assistant, openId, typed) {
      const offer = yield* offerRow(sql`
        UPDATE feishu_pairings SET guesses_left = guesses_left - 1 WHERE assistant = ${assistant} AND guesses_left > 0
        RETURNING code, role, expires_at AS expiresAt`)
      if (offer === undefined) return "closed"
      const right = sameSecret(readCode(typed), offer.code)
      if (!right || (yield* Clock.currentTimeMillis) > offer.expiresAt) return "refused"
      yield* sql`DELETE FROM feishu_pairings WHERE assistant = ${assistant}`
      yield* allow(assistant, openId, offer.role)
      return offer.role
    }, sql.withTransaction),
  })
})

export const layer: Layer.Layer<Access, never, SqlClient.SqlClient> = Layer.effect(Access, make)
