/** A prompt's whole way: the installed hook, the host, the server, and the stream of a second session. */
import { setTimeout as sleep } from "node:timers/promises"
import { codexId, installedLine } from "../../test/support/capture.ts"
import { syncingDevice } from "../../test/support/devices.ts"
import type { Engine } from "../../test/support/postgres.ts"
import { type Api, startServer } from "../../test/support/server.ts"
import { makeTeam, signUp } from "../../test/support/teams.ts"
import { taskIdOf } from "../../src/domain/digest.ts"
import { againstNode, onEachEngine, type Row, run, timed } from "./measure.ts"
import { textSource } from "./text.ts"

const STREAMS = 200
const OTHER_ACCOUNTS = 10

/** All but one of the streams. Those of the author's own account are told of every prompt too. */
async function openOtherStreams(author: Api): Promise<void> {
  const team = await makeTeam(author)
  const accounts = [author]
  for (let count = 0; count < OTHER_ACCOUNTS; count++) accounts.push(await signUp(author, team, `other${count}`))
  for (let count = 1; count < STREAMS; count++) await accounts[count % accounts.length]?.stream()
}

async function* streamOn(engine: Engine): AsyncGenerator<Row> {
  const server = await startServer(engine)
  try {
    const reader = await server.addUser("author")
    const laptop = await syncingDevice(server, "author")
    try {
      await laptop.json(["start", "--detach"])
      await openOtherStreams(reader)
      const [line, changes, { text }] = [installedLine(laptop.codexHome), await reader.stream(), textSource()]
      const sample = async (): Promise<number> => {
        const session = { session_id: codexId(), cwd: laptop.workspace }
        const fire = (fields: object): string =>
          run("bash", ["--norc", "-c", line], laptop.env, JSON.stringify({ ...session, ...fields }))
        const [task, prompt] = [taskIdOf(session.session_id), text(1024)]
        // Codex fires both at a thread's first prompt.
        fire({ hook_event_name: "SessionStart", source: "startup" })
        const time = await timed(async () => {
          fire({ hook_event_name: "UserPromptSubmit", turn_id: codexId(), prompt })
          while (!JSON.stringify(await changes.next()).includes(task));
          const { events } = await reader.get(`/tasks/${task}`)
          if (events[0]?.text !== prompt) throw new Error("The second device did not get the prompt")
        })
        // What the host and server still do must not slow `node -e 0`.
        await sleep(100)
        return time
      }
      yield await againstNode(`Prompt to a second device, ${STREAMS} streams, ${engine}, p95`, 5, sample, {
        rounds: 41,
        share: 0.95,
      })
    } finally {
      await laptop.close()
    }
  } finally {
    await server.stop()
  }
}

export const stream = onEachEngine(streamOn)
