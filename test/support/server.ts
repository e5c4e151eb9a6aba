// The built `ally server start` in a process of its own, and plain-JSON callers that share no code with Ally's client.
import { type ChildProcess, spawn } from "node:child_process"
import { hash, randomBytes } from "node:crypto"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { text } from "node:stream/consumers"
import { createWatch } from "./eventually.ts"
import { type Engine, freshDatabase } from "./postgres.ts"
import { ALLY } from "./world.ts"

export const PASSWORD = "correct horse battery"

export const newId = () => randomBytes(16).toString("hex")

export interface Answer {
  status: number
  headers: Headers
  // oxlint-disable-next-line typescript/no-explicit-any
  body: any
}

/** Paths leave out `/v1`. `send` gives any answer; the others give the body, and throw unless it is a success. */
export function apiCaller(url: string, token?: string) {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) }
  const send = async (method: string, path: string, payload?: unknown): Promise<Answer> => {
    const body = payload === undefined ? null : JSON.stringify(payload)
    const response = await fetch(`${url}/v1${path}`, { method, headers, body })
    return { status: response.status, headers: response.headers, body: JSON.parse((await response.text()) || "null") }
  }
  const succeed = (method: string) => async (path: string, payload?: unknown) => {
    const { status, body } = await send(method, path, payload)
    if (status >= 300) throw new Error(`${method} ${path} answered ${status}: ${JSON.stringify(body)}`)
    return body
  }

  /** Opens the event stream, from now unless a cursor is given. `next` gives each event once, in order. */
  const stream = async (query: Record<string, string> = {}) => {
    const cursor = query.cursor ?? (await succeed("GET")(`/tasks?${new URLSearchParams(query)}`)).changes
    const abort = new AbortController()
    const search = new URLSearchParams({ ...query, cursor })
    const response = await fetch(`${url}/v1/stream?${search}`, { headers, signal: abort.signal })
    if (!response.ok) throw new Error(`The stream answered ${response.status}: ${await response.text()}`)
    const events: Array<{ event: string; data: Answer["body"] }> = []
    const watch = createWatch()
    const read = async () => {
      let rest = ""
      for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
        const blocks = (rest + chunk).split("\n\n")
        rest = blocks.pop()!
        for (const [, event, data] of blocks.join("\n").matchAll(/^event: (.*)\ndata: (.*)$/gm)) {
          events.push({ event: event!, data: JSON.parse(data!) })
        }
        watch.changed()
      }
    }
    let taken = 0
    const next = (index = taken++) =>
      watch.until(
        () => events[index],
        () => `No event ${index} came on the stream`,
      )
    // A stream that is cut off has closed too.
    return { events, next: () => next(), closed: read().catch(() => {}), close: () => abort.abort() }
  }
  return {
    url,
    token,
    send,
    stream,
    /** The tasks of a search's first page. */
    search: async (search: string, filters: object = {}) =>
      (await succeed("POST")("/search", { search, ...filters })).tasks,
    get: succeed("GET"),
    post: succeed("POST"),
    patch: succeed("PATCH"),
    delete: succeed("DELETE"),
  }
}

export type Api = ReturnType<typeof apiCaller>

export async function signIn(url: string, name: string, password = PASSWORD) {
  const { token, user } = await apiCaller(url).post("/sessions", { name, password })
  return { ...apiCaller(url, token), id: user.id as string, name }
}

/** Plans, confirms and checks in, so the device holds its lease. Pass another's `collector` and `secret` to be it. */
export async function enrol(
  api: Api,
  { deviceName = "laptop", collector = newId(), secret = newId(), holder = "first" } = {},
) {
  const plan = await api.post("/plans", { kind: "sync", collector, secret, deviceName })
  const id: string = (await api.post(`/plans/${plan.id}/confirm`, { hash: plan.hash })).device
  const proof = { secret, holder }
  const [project, firstTask] = [newId(), newId()]
  let [sourceSeq, deviceEpoch] = [0, 0]

  const checkIn = async (fields: object = {}) => {
    const request = { proof, position: null, intents: [], resume: false, ...fields }
    const policy = await api.post(`/devices/${id}/check-in`, request)
    deviceEpoch = policy.device.epoch
    return policy
  }

  /** A valid prompt in a new turn of `task`, stamped by the last check-in. Its id follows from the slot. */
  const event = ({ stamp, ...fields }: { stamp?: object; [field: string]: unknown } = {}) => {
    const slot = { task: firstTask, turn: newId(), kind: "prompt", ordinal: 0, ...fields }
    return {
      id: hash("sha256", `${slot.task} ${slot.turn} ${slot.kind} ${slot.ordinal}`).slice(0, 32),
      sourceSeq: ++sourceSeq,
      turnOrder: sourceSeq,
      occurredAt: Date.now(),
      text: `prompt ${sourceSeq}`,
      cut: false,
      project,
      projectAlias: "shop",
      branch: "main",
      stamp: { deviceEpoch, projectEpoch: 0, taskEpoch: 0, route: null, ...stamp },
      ...slot,
    }
  }

  const batch = (events: ReadonlyArray<unknown>, fields: object = {}) => ({
    proof,
    sentAt: Date.now(),
    events,
    ...fields,
  })
  /** The whole answer, refusals included. */
  const send = (events: ReadonlyArray<unknown>, fields: object = {}) =>
    api.send("POST", `/devices/${id}/events`, batch(events, fields))
  /** One word for each event: `accepted`, `duplicate`, or the reason for its rejection. */
  const upload = async (...events: ReadonlyArray<unknown>): Promise<Array<string>> => {
    const { results } = await api.post(`/devices/${id}/events`, batch(events))
    return results.map((result: { status: string; reason?: string }) => result.reason ?? result.status)
  }
  await checkIn()
  return { id, api, collector, secret, proof, project, task: firstTask, checkIn, event, batch, send, upload }
}

export type Server = Awaited<ReturnType<typeof startServer>>

/** On a fresh database of that engine, which `stop` drops, or on the given one, which it leaves. */
export async function startServer(on: Engine | { url: string }, flags: ReadonlyArray<string> = [], env: object = {}) {
  const database = typeof on === "string" ? await freshDatabase(on) : { ...on, drop: async () => {} }
  let current = database.url
  const ally = (...args: Array<string>) =>
    spawn(process.execPath, [ALLY, "server", ...args, "--json"], { env: { ALLY_DATABASE_URL: current, ...env } })
  let child: ChildProcess
  let log = ""

  const launch = async (port: string): Promise<string> => {
    const started = (child = ally("start", "--port", port, ...flags))
    started.stderr.setEncoding("utf8").on("data", (chunk) => (log += chunk))
    let printed = ""
    for await (const line of createInterface(started.stdout)) {
      printed += line
      const url = /"url": ?"([^"]+)"/.exec(line)?.[1]
      if (url) return url
    }
    throw new Error(`The server did not start: ${printed}${log}`)
  }
  const end = async (signal: NodeJS.Signals) => {
    if (child.kill(signal)) await once(child, "exit")
    return child.exitCode
  }
  const url = await launch("0")

  return {
    url,
    database: database.url,
    log: () => log,
    pid: () => child.pid,
    /** Adds the user and signs them in. */
    addUser: async (name: string, password = PASSWORD) => {
      const adding = ally("add-user", name, "--password-stdin")
      adding.stdin.end(`${password}\n`)
      const [printed, [code]] = await Promise.all([text(adding.stdout), once(adding, "exit")])
      if (code !== 0) throw new Error(`add-user failed: ${printed}`)
      return signIn(url, name, password)
    },
    /** Another session of a user who exists. */
    signIn: (name: string, password = PASSWORD) => signIn(url, name, password),
    /** A crash. The database stays, for `restart`. */
    kill: () => end("SIGKILL"),
    /** A clean stop, which gives the exit code. The database stays. */
    halt: () => end("SIGTERM"),
    /** On the same port, and on the same database unless another is given. */
    restart: async (moved = current) => {
      await end("SIGTERM")
      current = moved
      await launch(new URL(url).port)
    },
    stop: async () => {
      await end("SIGTERM")
      await database.drop()
    },
  }
}
