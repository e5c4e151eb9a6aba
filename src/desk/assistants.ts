import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as Effect from "effect/Effect"
import { readConfig } from "../codex/homeFiles.ts"
import { needsLogin } from "../codex/threads.ts"
import { DeskApi } from "../protocol/DeskApi.ts"
import { AssistantMaker } from "../threads/AssistantMaker.ts"
import { Assistants } from "../threads/Assistants.ts"
import { CodexAccess } from "../threads/CodexAccess.ts"
import { HostHints } from "../threads/HostSignal.ts"
import { Bots } from "./Bots.ts"
import { refusing } from "./refusing.ts"
import { typedFolder } from "./typedFolder.ts"

export const assistants = HttpApiBuilder.group(DeskApi, "assistants", (handlers) =>
  Effect.map(
    Effect.all([Assistants, AssistantMaker, Bots, CodexAccess, HostHints]),
    ([all, maker, bots, codex, hints]) =>
      handlers
        .handle("list", () => refusing(all.list))
        .handle("add", ({ payload: { name, workspace } }) =>
          // The page asks for its login next, so its server must be there by then.
          refusing(Effect.zipLeft(maker.add({ name, workspace: typedFolder(workspace) }), hints.lookAgain)),
        )
        .handle("addWorkspace", ({ path, payload }) =>
          refusing(Effect.asVoid(all.addWorkspace(path.name, typedFolder(payload.folder)))),
        )
        .handle("login", ({ path }) =>
          all.get(path.name).pipe(
            // A server that already runs would answer from the settings that it started with.
            Effect.tap(({ codexHome }) => readConfig(codexHome)),
            Effect.flatMap(codex.client),
            Effect.flatMap(needsLogin),
            Effect.map((needed) => ({ needed })),
            refusing,
          ),
        )
        .handle("bot", ({ path }) => refusing(Effect.flatMap(all.get(path.name), ({ name }) => bots.stateOf(name)))),
  ),
)
