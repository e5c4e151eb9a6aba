import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ServerLauncher, type ServerOptions } from "../cli/server/ServerLauncher.ts"
import * as CloudRepo from "../cloud/CloudRepo.ts"
import { serve } from "../cloud/http/serve.ts"
import * as Shutdown from "../cloud/http/Shutdown.ts"
import * as Traffic from "../cloud/http/Traffic.ts"
import * as SearchIndex from "../cloud/SearchIndex.ts"
import { ServerSettings } from "../cloud/ServerSettings.ts"
import * as SignIn from "../cloud/SignIn.ts"
import * as Telemetry from "../cloud/telemetry/Telemetry.ts"
import * as Upkeep from "../cloud/Upkeep.ts"
import { usersIn } from "../cloud/users.ts"
import * as ServerDatabase from "../cloud/ServerDatabase.ts"

const services = (options: ServerOptions) =>
  Layer.mergeAll(CloudRepo.layer, SignIn.layer, Upkeep.layer, Traffic.layer(options), Shutdown.layer).pipe(
    Layer.provide([SearchIndex.layer, Layer.succeed(ServerSettings, options)]),
    Layer.provide(Upkeep.scrubAtStop),
    Layer.provideMerge(ServerDatabase.layer(options.database)),
  )

export const layer: Layer.Layer<ServerLauncher> = Layer.succeed(ServerLauncher, {
  serve: (options, onReady) =>
    serve(options).pipe(
      Effect.tap((urls) => Effect.annotateLogs(Effect.logInfo("listening"), { ...urls })),
      Effect.flatMap(onReady),
      Effect.zipRight(Effect.never),
      Effect.scoped,
      Effect.provide(Layer.provideMerge(services(options), Telemetry.layer)),
    ),
  users: usersIn,
})
