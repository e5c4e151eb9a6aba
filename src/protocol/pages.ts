/** How the host and the server hand out their face of the web app, which the build leaves beside the program. */
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import { lookup } from "mrmime"
import { readFile } from "node:fs/promises"
import { join } from "node:path"

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  ...["base-uri", "form-action", "frame-ancestors"].map((kind) => `${kind} 'none'`),
].join("; ")

const headers = {
  "content-security-policy": POLICY,
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
}

/** Files are stored gzipped, which every browser takes. Any path that names no file is a page of the app. */
export const pageResponse = (
  face: "desk" | "reader",
  path: string,
): Effect.Effect<HttpServerResponse.HttpServerResponse> => {
  const file = /^\/(assets\/\w[\w.-]*|icon\.svg)$/.exec(path)?.[1] ?? `${face}.html`
  // An asset's name holds its hash.
  const caching = file.startsWith("assets/") ? "public, max-age=31536000, immutable" : "no-store"
  return Effect.tryPromise(() => readFile(join(__dirname, "web", `${file}.gz`))).pipe(
    Effect.map((body) =>
      HttpServerResponse.uint8Array(body, {
        contentType: lookup(file),
        headers: { ...headers, "content-encoding": "gzip", "cache-control": caching },
      }),
    ),
    Effect.orElseSucceed(() => HttpServerResponse.empty({ status: 404 })),
  )
}
