import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto"
import { InvalidCursor } from "../../protocol/errors.ts"
import type { Visibility } from "./Visibility.ts"

/** Cursors of one kind, for one reader, scope, access version and filter. Any other is refused. */
export interface Cursor<A> {
  readonly seal: (position: A) => string
  readonly open: (cursor: string) => Effect.Effect<A, InvalidCursor>
}

export type Cursors = <A, I>(
  view: Visibility,
  purpose: ReadonlyArray<unknown>,
  position: Schema.Schema<A, I>,
) => Cursor<A>

const NONCE = 12
const TAG = 16

/** Encrypted as well as signed, since a position would tell a team how much there is that it cannot see. */
export const cursorsWith =
  (key: Buffer): Cursors =>
  (view, purpose, position) => {
    const context = Buffer.from(JSON.stringify([view.reader, view.scope, view.accessVersion, purpose]))
    return {
      seal: (value) => {
        const nonce = randomBytes(NONCE)
        const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(context)
        const body = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()])
        return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url")
      },
      open: (cursor) =>
        Effect.try((): unknown => {
          const bytes = Buffer.from(cursor, "base64url")
          const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE), { authTagLength: TAG })
          decipher.setAAD(context).setAuthTag(bytes.subarray(NONCE, NONCE + TAG))
          return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(NONCE + TAG)), decipher.final()]).toString())
        }).pipe(
          Effect.flatMap(Schema.decodeUnknown(position)),
          Effect.mapError(() => new InvalidCursor()),
        ),
    }
  }
