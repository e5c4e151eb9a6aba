import * as NodeHttpServerRequest from "@effect/platform-node/NodeHttpServerRequest"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { randomId } from "../../domain/digest.ts"
import type { NotFound } from "../../protocol/errors.ts"
import { EXPORT_HEADER, exportFormats, type ExportQuery } from "../../protocol/export.ts"
import { Caller } from "../../protocol/SyncApi.ts"
import { CloudRepo } from "../CloudRepo.ts"
import { SignIn } from "../SignIn.ts"

/** A download, for as long as the caller's access and session last. */
export const exportResponse: (
  query: ExportQuery,
) => Effect.Effect<
  HttpServerResponse.HttpServerResponse,
  NotFound | SqlError,
  Caller | HttpServerRequest | SignIn | CloudRepo
> = Effect.fn("exportResponse")(function* ({ team, format = "jsonl" }: ExportQuery) {
  const [caller, request] = [yield* Caller, yield* HttpServerRequest]
  const stillSignedIn = (yield* SignIn).confirm(caller)
  const { write, lastLine, mediaType, fileName } = exportFormats[format]
  const id = randomId()
  const body = (yield* (yield* CloudRepo).exportAll(caller.user, team)).pipe(
    Stream.mapEffect((piece) => Effect.as(stillSignedIn, Buffer.from(piece.map(write).join("")))),
    Stream.concat(Stream.succeed(Buffer.from(lastLine(id)))),
    // Breaking the connection also tells a caller that does not look for the last line.
    Stream.catchAllCause(() =>
      Stream.drain(Stream.sync(() => NodeHttpServerRequest.toServerResponse(request).destroy())),
    ),
  )
  return HttpServerResponse.stream(body, {
    contentType: `${mediaType}; charset=utf-8`,
    headers: { "content-disposition": `attachment; filename="${fileName}"`, [EXPORT_HEADER]: id },
  })
})
