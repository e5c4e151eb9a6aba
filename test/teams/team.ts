import { onTestFinished } from "vitest"
import { syncingDevice } from "../support/devices.ts"
import { newId } from "../support/server.ts"

/** An author with a syncing laptop, who owns the teams X and Y, and a reader who is in both. */
export async function twoTeams(server) {
  const [author, reader] = await Promise.all([1, 2].map(() => server.addUser(`user-${newId().slice(0, 8)}`)))
  const ids = {}
  for (const name of ["X", "Y"]) {
    ids[name] = (await author.post("/teams", { name })).id
    await reader.post("/invites/join", { code: (await author.post(`/teams/${ids[name]}/invites`, {})).code })
  }
  const laptop = await syncingDevice(server, author.name)
  onTestFinished(() => laptop.close())

  /** Every text that `api` can read, by task, oldest task first. */
  const textsFor = async (api, query = "") => {
    const { tasks } = await api.get(`/tasks?${query}`)
    const pages = await Promise.all(tasks.map(({ id }) => api.get(`/tasks/${id}?${query}`)))
    return pages.map(({ events }) => events.map(({ text }) => text)).toSorted()
  }
  return {
    author,
    reader,
    laptop,
    textsFor,
    seenBy: (team) => textsFor(reader, `team=${ids[team]}`),
    shareProject: (team, folder = laptop.workspace) =>
      laptop.json(["share", "project", folder, "--team", team, "--yes"]),
    /** A new task of one prompt. */
    ask: async (text, options?) => {
      const task = await laptop.startTask(options)
      await task.prompt(text)
      return task
    },
  }
}
