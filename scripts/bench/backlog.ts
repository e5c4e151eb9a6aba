/** A backlog of hooks' files, from the spool to the server, beside a bare server that is sent the same text. */
import { randomUUID } from "node:crypto"
import { utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { codexId } from "../../test/support/capture.ts"
import { type Device, syncingDevice } from "../../test/support/devices.ts"
import { newId, startServer } from "../../test/support/server.ts"
import { median, type Row, timed } from "./measure.ts"
import { BATCH, postEach, startBareServer } from "./server.ts"
import { mixedTexts } from "./text.ts"

const EVENTS = 10_000
const EVENTS_PER_TASK = 30
const ROUNDS = 3

/** Leaves up to `most` files as hooks would, a millisecond apart. */
export function spoolWriter(device: Pick<Device, "allyHome" | "workspace">, most: number): (payload: object) => void {
  let at = Date.now() - most
  return (payload) => {
    const file = join(device.allyHome, "spool", "current", `${randomUUID()}.json`)
    writeFileSync(file, JSON.stringify({ cwd: device.workspace, ...payload }))
    utimesSync(file, new Date(++at), new Date(at))
  }
}

/** The texts are prompts and answers by turns. */
export function fillSpool(device: Device, texts: ReadonlyArray<string>): void {
  const write = spoolWriter(device, 2 * texts.length)
  let [session_id, turn_id] = ["", ""]
  for (const [index, text] of texts.entries()) {
    if (index % EVENTS_PER_TASK === 0) {
      session_id = codexId()
      write({ session_id, hook_event_name: "SessionStart", source: "startup" })
    }
    if (index % 2 === 0) {
      turn_id = codexId()
      write({ session_id, turn_id, hook_event_name: "UserPromptSubmit", prompt: text })
    } else write({ session_id, turn_id, hook_event_name: "Stop", last_assistant_message: text })
  }
}

const asBatches = (texts: ReadonlyArray<string>): Array<Buffer> =>
  Array.from({ length: texts.length / BATCH }, (_, batch) => {
    const events = texts.slice(batch * BATCH, (batch + 1) * BATCH).map((text, sourceSeq) => {
      const ids = { id: newId(), task: newId(), turn: newId(), project: newId() }
      return { ...ids, kind: "prompt", ordinal: 0, turnOrder: 0, sourceSeq, occurredAt: Date.now(), text }
    })
    return Buffer.from(JSON.stringify({ events }))
  })

async function timeSync(texts: ReadonlyArray<string>): Promise<number> {
  // A server of its own, because the last one would still be indexing.
  const server = await startServer("sqlite")
  try {
    await server.addUser("author")
    const laptop = await syncingDevice(server, "author")
    try {
      fillSpool(laptop, texts)
      return await timed(async () => {
        const status = await laptop.sync()
        if (status.acked !== texts.length) throw new Error(`The backlog was not sent: ${JSON.stringify(status)}`)
      })
    } finally {
      await laptop.close()
    }
  } finally {
    await server.stop()
  }
}

export async function* backlog(): AsyncGenerator<Row> {
  const bare = await startBareServer("sqlite")
  try {
    const texts = mixedTexts(EVENTS)
    await postEach(bare.url, undefined, asBatches(texts))
    const rounds: Array<{ ours: number; theirs: number }> = []
    for (let round = 0; round < ROUNDS; round++) {
      const bodies = asBatches(texts)
      rounds.push({ theirs: await timed(() => postEach(bare.url, undefined, bodies)), ours: await timeSync(texts) })
    }
    const rate = (side: "ours" | "theirs"): string =>
      `${Math.round((EVENTS * 1000) / median(rounds.map((round) => round[side])))}/s`
    yield {
      what: "Spool to server, a backlog of 10,000 events",
      measured: rate("ours"),
      ratio: median(rounds.map(({ ours, theirs }) => theirs / ours)),
      against: `bare server, ${rate("theirs")}`,
      goal: { atLeast: 0.15 },
    }
  } finally {
    await bare.stop()
  }
}
