import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ServerLauncher, type ServerOptions } from "../cli/ServerLauncher.ts"
import * as CloudRepo from "../cloud/CloudRepo.ts"
import { serve } from "../cloud/http/serve.ts"
import * as Traffic from "../cloud/http/Traffic.ts"
import * as SearchIndex from "../cloud/SearchIndex.ts"
import { ServerSettings } from "../cloud/ServerSettings.ts"
import * as SignIn from "../cloud/SignIn.ts"
import * as Upkeep from "../cloud/Upkeep.ts"
import * as ServerDatabase from "../sql/ServerDatabase.ts"

const services = (options: ServerOptions) =>
  Layer.mergeAll(CloudRepo.layer, SignIn.layer, Upkeep.layer, Traffic.layer(options)).pipe(
    Layer.provide([SearchIndex.layer, Layer.succeed(ServerSettings, options)]),
    Layer.provide(Upkeep.scrubAtStop),
    Layer.provideMerge(ServerDatabase.layer(options.database)),
  )

export const layer: Layer.Layer<ServerLauncher> = Layer.succeed(ServerLauncher, {
  serve: (options, onReady) =>
    serve(options).pipe(
      Effect.flatMap(onReady),
      Effect.zipRight(Effect.never),
      Effect.scoped,
      Effect.provide(services(options)),
    ),
  addUser: (database, name, password) =>
    Effect.flatMap(SignIn.SignIn, ({ addUser }) => addUser(name, password)).pipe(
      Effect.provide(Layer.provide(SignIn.layer, ServerDatabase.layer(database))),
    ),
})
