import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { workspaceByName } from "../domain/assistant.ts"
import type { Viewer } from "../domain/thread.ts"
import { DeskApi } from "../protocol/DeskApi.ts"
import { Assistants } from "../threads/Assistants.ts"
import { Attachments } from "../threads/Attachments.ts"
import { BindingService } from "../threads/BindingService.ts"
import { ThreadActions } from "../threads/ThreadActions.ts"
import { ThreadRegistry } from "../threads/ThreadRegistry.ts"
import { type ChangesSince, trackChanges } from "./listChanges.ts"
import { refusing } from "./refusing.ts"

const viewer: Viewer = { surface: "desk", group: false }

export const threads = HttpApiBuilder.group(DeskApi, "threads", (handlers) =>
  Effect.gen(function* () {
    const [assistants, actions, attachments] = yield* Effect.all([Assistants, ThreadActions, Attachments])
    const [registry, bindings] = yield* Effect.all([ThreadRegistry, BindingService])

    const trackers = new Map<string, ChangesSince>()

    const list = Effect.fnUntraced(function* (name: string, since: number | undefined) {
      const assistant = yield* assistants.get(name)
      const { threads, unattached } = yield* actions.list(assistant, viewer, { archived: true })
      const changesSince = trackers.get(assistant.name) ?? trackChanges(yield* Clock.currentTimeMillis)
      trackers.set(assistant.name, changesSince)
      return { ...changesSince(threads, since), unattached }
    })

    const create = Effect.fnUntraced(function* (name: string, chosen: string | undefined) {
      const assistant = yield* assistants.get(name)
      const workspace = yield* workspaceByName(assistant, chosen)
      return (yield* actions.create({ assistant, viewer, workspace })).thread
    })

    const takeOver = Effect.fnUntraced(function* (handle: string, force: boolean) {
      const assistant = yield* assistants.get((yield* registry.byHandle(handle)).assistant)
      return (yield* actions.takeOver({ assistant, viewer, handle, force })).thread
    })

    const bound = Effect.gen(function* () {
      const all = yield* Effect.forEach(yield* assistants.list, ({ name }) => bindings.boundThread(name, "desk"))
      const inUse = all.flatMap((thread) => (thread === undefined || thread.archived ? [] : thread))
      const [latest] = inUse.toSorted((a, b) => b.lastActiveAt - a.lastActiveAt)
      return { thread: latest && (yield* registry.describe(latest)) }
    })

    return handlers
      .handle("list", ({ path, urlParams }) => refusing(list(path.assistant, urlParams.since)))
      .handle("create", ({ path, payload }) => refusing(create(path.assistant, payload.workspace)))
      .handle("only", ({ path }) =>
        assistants.get(path.assistant).pipe(
          Effect.flatMap((assistant) => actions.select(assistant, viewer, undefined)),
          refusing,
        ),
      )
      .handle("unattached", ({ path }) =>
        refusing(Effect.flatMap(assistants.get(path.assistant), attachments.candidates)),
      )
      .handle("attach", ({ path, payload }) =>
        assistants.get(path.assistant).pipe(
          Effect.flatMap((assistant) => attachments.attach(assistant, payload.reference)),
          refusing,
        ),
      )
      .handle("attachAll", ({ path }) =>
        assistants.get(path.assistant).pipe(Effect.flatMap(attachments.attachAll), Effect.asVoid, refusing),
      )
      .handle("bound", () => refusing(bound))
      .handle("get", ({ path }) => refusing(Effect.flatMap(registry.byHandle(path.handle), registry.describe)))
      .handle("takeOver", ({ path, payload }) => refusing(takeOver(path.handle, payload.force)))
      .handle("rename", ({ path, payload }) => refusing(actions.rename(path.handle, payload.title)))
      .handle("setArchived", ({ path, payload }) => refusing(actions.setArchived(path.handle, payload.archived)))
  }),
)
