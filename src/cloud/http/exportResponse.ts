import * as NodeHttpServerRequest from "@effect/platform-node/NodeHttpServerRequest"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { InvalidRequest, type NotFound } from "../../protocol/errors.ts"
import { exportFormats, type ExportQuery } from "../../protocol/export.ts"
import { Caller } from "../../protocol/SyncApi.ts"
import { CloudRepo } from "../CloudRepo.ts"
import { SignIn } from "../SignIn.ts"

/** A download, for as long as the caller's access and session last. */
export const exportResponse: (
  query: ExportQuery,
) => Effect.Effect<
  HttpServerResponse.HttpServerResponse,
  NotFound | InvalidRequest | SqlError,
  Caller | HttpServerRequest | SignIn | CloudRepo
> = Effect.fn("exportResponse")(function* ({ team, format = "jsonl" }: ExportQuery) {
  const [caller, request] = [yield* Caller, yield* HttpServerRequest]
  // HTTP/1.0 ends a body by closing, as a crash does too. It is what nginx speaks to a server unless told otherwise.
  if (NodeHttpServerRequest.toIncomingMessage(request).httpVersion === "1.0") {
    return yield* new InvalidRequest({
      problem: "An export needs HTTP/1.1 from the proxy to the server. In nginx, set proxy_http_version 1.1",
    })
  }
  const stillSignedIn = (yield* SignIn).confirm(caller)
  const { write, mediaType, extension } = exportFormats[format]
  const body = (yield* (yield* CloudRepo).exportAll(caller.user, team)).pipe(
    Stream.mapEffect((piece) => Effect.as(stillSignedIn, Buffer.from(piece.map(write).join("")))),
    // A body that simply ended would pass for a whole export.
    Stream.catchAllCause(() =>
      Stream.drain(Stream.sync(() => NodeHttpServerRequest.toServerResponse(request).destroy())),
    ),
  )
  return HttpServerResponse.stream(body, {
    contentType: `${mediaType}; charset=utf-8`,
    headers: { "content-disposition": `attachment; filename="ally-export.${extension}"` },
  })
})
