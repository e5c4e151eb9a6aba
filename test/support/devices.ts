// A person's computers: each is a world whose `ally` has been signed in to a test server.
import { startTask, type TaskOptions } from "./capture.ts"
import { PASSWORD } from "./server.ts"
import { createWorld } from "./world.ts"

export type Device = Awaited<ReturnType<typeof signedInDevice>>

/** A computer that only signs in. The user must exist, and the caller must `close` it. */
export async function signedInDevice(server: { url: string }, user: string) {
  const world = await createWorld()
  const login = (name = user, password = PASSWORD, url = server.url) =>
    world.json(["login", url, "--user", name, "--password-stdin"], { stdin: `${password}\n` })
  await login()
  return {
    ...world,
    login,
    /** Plays Codex's part in a new task. It needs recording to be enabled. */
    startTask: (options?: TaskOptions) => startTask(world, options),
    /** Sends what is waiting, and gives the status. */
    sync: () => world.json(["sync", "now"]),
    /** The titles that `ally tasks` lists with these flags. */
    titles: async (...flags: Array<string>): Promise<Array<string>> =>
      (await world.json(["tasks", ...flags])).tasks.map(({ title }: { title: string }) => title),
    /** The texts that `ally show` prints with these flags. */
    texts: async (task: string, ...flags: Array<string>): Promise<Array<string>> =>
      (await world.json(["show", task, ...flags])).events.map(({ text }: { text: string }) => text),
  }
}

/** A computer that is signed in, records and syncs. No host runs, so nothing is sent until `sync`. */
export async function syncingDevice(server: { url: string }, user: string, deviceName = "laptop") {
  const device = await signedInDevice(server, user)
  await device.json(["record", "enable", "--yes"])
  await device.json(["sync", "enable", "--device-name", deviceName, "--yes"])
  return device
}
