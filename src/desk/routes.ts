import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { DeskApi } from "../protocol/DeskApi.ts"
import { assistants } from "./assistants.ts"
import { conversation } from "./conversation.ts"
import { events } from "./events.ts"
import { record } from "./record.ts"
import { threads } from "./threads.ts"

const routes = HttpApiBuilder.api(DeskApi).pipe(
  Layer.provide([events, threads, conversation, assistants, record]),
  Layer.provideMerge(
    Layer.mergeAll(HttpApiBuilder.Router.Live, HttpApiBuilder.Middleware.layer, NodeHttpServer.layerContext),
  ),
)

/** Answers the desk's API, for the life of the scope. It checks no token. */
export const makeApi = Effect.flatMap(Layer.build(routes), (context) =>
  Effect.map(Effect.provide(HttpApiBuilder.httpApp, context), Effect.provide(context)),
)
