// What the sync tests begin with. All of it ends with the test that asked for it.
import { onTestFinished } from "vitest"
import { signedInDevice, syncingDevice } from "../support/devices.ts"
import { startProxy } from "../support/proxy.ts"
import { newId, startServer } from "../support/server.ts"

export function closing(made) {
  onTestFinished(() => made.close())
  return made
}

export async function ownServer(on, flags = [], env = {}) {
  const server = await startServer(on, flags, env)
  onTestFinished(() => server.stop())
  return server
}

/** A new user whose laptop reaches the server through a proxy. `stored` asks the server itself for a task's texts. */
export async function person(server, { syncing = true } = {}) {
  const api = await server.addUser(`founder-${newId().slice(0, 6)}`)
  const network = closing(await startProxy(server.url))
  const laptop = closing(await (syncing ? syncingDevice : signedInDevice)(network, api.name))
  const stored = async ({ id }) => {
    const { status, body } = await api.send("GET", `/tasks/${id}`)
    return status === 404 ? null : body.events.map(({ text }) => text)
  }
  return { api, network, laptop, stored }
}
