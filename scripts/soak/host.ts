/** The computer with the bot: a host that is killed and started again, and its app-server. */
import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { eventually } from "../../test/support/eventually.ts"
import type { Feishu } from "../../test/support/feishu.ts"
import { ALLY, type World } from "../../test/support/world.ts"
import { wanderingClock } from "./clocks.ts"
import { now, PATIENCE, type Run } from "./Run.ts"

/** An app-server is a child of its host, and leads a process group. */
async function appServersOf(host: ChildProcess, world: World) {
  const { stdout } = await world.run("ps", ["-A", "-ww", "-o", "ppid=,pid=,args="])
  const processes = stdout.split("\n").map((line) => line.trim().split(/ +/))
  return processes.flatMap(([parent, pid, ...args]) =>
    Number(parent) === host.pid && args.includes("--listen") ? Number(pid) : [],
  )
}

export type Host = Awaited<ReturnType<typeof startHost>>

export async function startHost(run: Run, world: World, feishu: Feishu) {
  const clock = wanderingClock(run, "the host", world.root)
  let child: ChildProcess
  let ended: Promise<unknown>
  let queue: Promise<unknown> = Promise.resolve()

  async function launch() {
    const [env, connections] = [{ ...world.env, ...clock.env }, feishu.socket.opened]
    const args = [ALLY, "host", "--json", "--port", "0"]
    const started = (child = spawn(process.execPath, args, { cwd: "/", env, stdio: ["ignore", "pipe", "pipe"] }))
    createInterface(started.stderr).on("line", (line) => run.log.push(`${Math.round(now())} ${line}`))
    ended = once(started, "exit").then(() => started.killed || run.troubles.push("The host ended by itself"))
    const [line] = await Promise.race([once(createInterface(started.stdout), "line"), ended.then(() => [""])])
    if (!line.includes(`"pid"`) && line !== "{") throw new Error(`The host did not start: ${line}`)
    await eventually(() => feishu.socket.opened > connections, PATIENCE)
  }

  /** Holds off the next kill. A command that found no host would start one that is not the soak's to kill. */
  function whileUp<A>(work: () => Promise<A>): Promise<A> {
    const result = queue.then(work)
    queue = result.catch(() => {})
    return result
  }

  function storm() {
    clock.wander()
    run.killEvery(7000, "killer of the host", (dice) =>
      whileUp(async () => {
        await run.aim(dice)
        if (child.kill("SIGKILL")) run.count("host killed")
        await ended
        await launch()
      }),
    )
    run.killEvery(8000, "killer of the app-server", (dice) =>
      whileUp(async () => {
        const groups = await appServersOf(child, world)
        await run.aim(dice)
        for (const group of groups) {
          try {
            process.kill(-group, "SIGKILL")
            run.count("app-server killed")
          } catch {
            // It went with its host.
          }
        }
      }),
    )
  }

  run.atEnd(() => (child.kill("SIGTERM"), ended))
  await launch()
  return { whileUp, storm }
}
