/** Devices that capture and upload, authors who take things back, and readers who try every way in. */
import { spawn } from "node:child_process"
import { once } from "node:events"
import { syncingDevice } from "../../test/support/devices.ts"
import { eventually } from "../../test/support/eventually.ts"
import { type Api, apiCaller } from "../../test/support/server.ts"
import { admit, makeTeam } from "../../test/support/teams.ts"
import { ALLY } from "../../test/support/world.ts"
import { wanderingClock } from "./clocks.ts"
import type { Cloud } from "./cloud.ts"
import { type Dice, now, PATIENCE, type Run } from "./Run.ts"

const textsIn = (body: string) => body.match(/\b(evt|msg)\d{6}\b/g) ?? []

/** The captured events of an export. It may also hold the threads' own turns. */
const eventsIn = (jsonLines: string): Array<string> =>
  jsonLines.split("\n").flatMap((line) => (line === "" ? [] : (JSON.parse(line).text.match(/^evt\d+$/) ?? [])))

export async function startRecord(run: Run, cloud: Cloud) {
  const { captured, stops, memberships, reads, journals } = run.history
  const [sound, lossy] = [await cloud.network("readers", 0), await cloud.network("authors", 0.5)]
  const names = ["ana", "bo", "cy", "dee"]
  const accounts = await Promise.all(names.map((name) => cloud.addUser(name)))
  const people: Record<string, Api> = Object.fromEntries(
    accounts.map(({ name, token }) => [name, apiCaller(sound.url, token)]),
  )
  // Only `shop` is ever shared with. Dee comes and goes there, and Cy is never in it.
  const teams = { shop: await makeTeam(people.ana, people.bo), blog: await makeTeam(people.ana, people.bo, people.cy) }
  for (const member of ["ana", "bo"]) memberships.push({ member, team: "shop", began: 0, ended: Infinity })

  async function addDevice(author: string, name: string) {
    const network = await cloud.network(name, 0.4)
    const world = await syncingDevice(network, author, name)
    run.atEnd(world.close)
    await world.json(["share", "project", world.otherWorkspace, "--team", teams.shop, "--yes"])
    return { author, name, network, world, clock: wanderingClock(run, name, world.folder("uploader")) }
  }
  // One account's consents come one after the other, since each makes the plans before it stale.
  const [laptop, mini] = await Promise.all([addDevice("ana", "laptop"), addDevice("bo", "mini")])
  const devices = [laptop, mini, await addDevice("ana", "desktop")]
  type Device = (typeof devices)[number]

  function capture({ author, name, world }: Device) {
    const tasks: Array<{ task: Awaited<ReturnType<typeof world.startTask>>; team: string | undefined }> = []
    run.every(1200, `work on ${name}`, async (dice) => {
      if (tasks.length === 0 || dice.chance(0.2)) {
        const team = dice.chance(0.6) ? "shop" : undefined
        tasks.push({ team, task: await world.startTask({ cwd: team ? world.otherWorkspace : world.workspace }) })
      }
      const { task, team } = dice.pick(tasks.slice(-3))
      for (const fire of [task.prompt, ...(dice.chance(0.2) ? [task.steer] : []), task.answer]) {
        const text = run.unique("evt")
        await fire(text)
        captured.push({ text, task: task.id, author, device: name, team })
      }
    })
  }

  /** `ally sync now`, which is often killed just after one of its requests. */
  function upload({ name, world, network, clock }: Device) {
    clock.wander()
    run.every(2000, `uploader of ${name}`, async (dice) => {
      const env = { ...world.env, ...clock.env }
      const child = spawn(process.execPath, [ALLY, "sync", "now"], { env, stdio: "ignore" })
      let [requestsLeft, delay] = [dice.upTo(3), dice.upTo(80)]
      const strike = () => void (requestsLeft-- === 0 && setTimeout(() => child.kill("SIGKILL"), delay))
      network.server.on("request", strike)
      const [, signal] = await once(child, "exit")
      network.server.off("request", strike)
      if (signal === "SIGKILL") run.count("uploader killed")
    })
  }

  async function takeBack(dice: Dice) {
    const event = dice.pick(captured.slice(-60))
    if (event === undefined) return
    const { task, author, team } = event
    const [kind, began] = [team !== undefined && dice.chance(0.7) ? "revoke" : "delete", now()] as const
    const answer = await apiCaller(lossy.url, people[author].token)
      .send("DELETE", kind === "revoke" ? `/tasks/${task}/share` : `/tasks/${task}`)
      .catch(() => undefined)
    stops.push({ kind, task, began, ended: answer !== undefined && answer.status < 300 ? now() : Infinity })
  }

  async function comeOrGo() {
    const spell = memberships.find(({ member, ended }) => member === "dee" && ended === Infinity)
    if (spell === undefined) {
      memberships.push({ member: "dee", team: "shop", began: now(), ended: Infinity })
      return admit(people.ana, teams.shop, people.dee).catch(() => {})
    }
    const path = `/teams/${teams.shop}/members/${accounts[names.indexOf("dee")].id}`
    const answer = await people.ana.send("DELETE", path).catch(() => undefined)
    if (answer !== undefined && (answer.status < 300 || answer.status === 404)) spell.ended = now()
  }

  async function read(reader: string, team: string | undefined, path: string, query = {}, final = false) {
    const asked = { ...query, ...(team && { team: teams[team] }) }
    const began = now()
    const headers = { authorization: `Bearer ${people[reader].token}`, "content-type": "application/json" }
    const response = await (path === "/search"
      ? fetch(`${sound.url}/v1${path}`, { headers, method: "POST", body: JSON.stringify(asked) })
      : fetch(`${sound.url}/v1${path}?${new URLSearchParams(asked)}`, { headers }))
    const body = await response.text()
    if (!response.ok && response.status !== 404) throw new Error(`${path} answered ${response.status}: ${body}`)
    const made = { reader, team, began, ended: now(), final }
    reads.push({ ...made, whole: false, texts: [...new Set(textsIn(body))] })
    if (path === "/export" && response.ok) reads.push({ ...made, whole: true, texts: eventsIn(body) })
  }

  const scopes = [undefined, "shop", "shop", "blog"]

  async function pry(dice: Dice) {
    const event = dice.pick(captured.slice(-100))
    if (event === undefined) return
    const ways = [["/tasks"], ["/search", { search: event.text }], [`/tasks/${event.task}`]] as const
    const [path, query] = dice.chance(0.1) ? ["/export"] : dice.pick(ways)
    await read(dice.pick(names), dice.pick(scopes), path, query).catch(() => {})
  }

  return {
    /** Its uploader is the host. */
    laptop: laptop.world,
    storm() {
      devices.forEach(capture)
      devices.slice(1).forEach(upload)
      run.every(2500, "authors", takeBack)
      run.every(4000, "dee", comeOrGo)
      run.every(150, "readers", pry)
    },
    /** Lets every device catch up, then reads all there is. */
    async finish() {
      const catchUp = async ({ name, world }: Device) => {
        await eventually(async () => {
          const status = await world.sync()
          if (status.pending > 0) throw new Error(`${name} does not catch up: ${JSON.stringify(status)}`)
          run.log.push(`${name} ended as ${JSON.stringify(status)}`)
        }, PATIENCE)
        journals[name] = eventsIn((await world.ally(["export", "--local", "--format", "jsonl"])).stdout)
      }
      await Promise.all(devices.map(catchUp))
      for (const reader of names) {
        for (const team of new Set(scopes)) await eventually(() => read(reader, team, "/export", {}, true), PATIENCE)
      }
    },
  }
}
