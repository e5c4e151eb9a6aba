// Plays Codex's part in capture: runs the hook line that `ally record enable` installed, with Codex's payloads.
import { randomBytes } from "node:crypto"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { taskIdOf } from "../../src/domain/digest.ts"
import type { World } from "./world.ts"

/** A UUID of version 7, like Codex's ids for threads and turns. */
export function codexId(at = Date.now()) {
  const hex = `${at.toString(16).padStart(12, "0")}7${randomBytes(10).toString("hex").slice(1)}`
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")
}

/** Ally's hook line in a Codex home. */
export function installedLine(home: string): string {
  const groups: Array<{ hooks: Array<{ command: string }> }> = JSON.parse(
    readFileSync(join(home, "hooks.json"), "utf8"),
  ).hooks.Stop
  const ours = groups.flatMap(({ hooks }) => hooks).findLast(({ command }) => command.includes("ally-record"))
  if (ours === undefined) throw new Error(`Recording is not enabled in ${home}`)
  return ours.command
}

/** Runs a hook line as Codex does, and insists that it stays silent. */
export async function fireHook(world: World, line: string, stdin: string) {
  const result = await world.run("bash", ["-c", line], { stdin, cwd: world.root })
  if (result.code !== 0 || result.stdout + result.stderr !== "") throw new Error(`Hook: ${JSON.stringify(result)}`)
}

export interface TaskOptions {
  cwd?: string
  home?: string
  /** What SessionStart says. Null fires none. */
  source?: string | null
  /** Codex's id, to go on with an earlier task. */
  sessionId?: string
}

/** Starts a task in a home where recording is enabled. */
export async function startTask(world: World, options: TaskOptions = {}) {
  const { cwd = world.workspace, home = world.codexHome, source = "startup", sessionId = codexId() } = options
  const line = installedLine(home)
  const session = { session_id: sessionId, cwd, transcript_path: join(home, "sessions", `${sessionId}.jsonl`) }
  const fire = (event: string, fields: object = {}) =>
    fireHook(world, line, JSON.stringify({ ...session, hook_event_name: event, ...fields }))
  let turnId = codexId()

  /** Adds a prompt to the latest turn. */
  const steer = (prompt: string) => fire("UserPromptSubmit", { turn_id: turnId, prompt })
  const answer = (text: string | null) => fire("Stop", { turn_id: turnId, last_assistant_message: text })
  /** Opens a turn. */
  const prompt = (text: string, id = codexId()) => {
    turnId = id
    return steer(text)
  }

  if (source !== null) await fire("SessionStart", { source })
  return {
    id: taskIdOf(sessionId),
    sessionId,
    fire,
    prompt,
    steer,
    answer,
    async turn(asked: string, answered = `echo: ${asked}`) {
      await prompt(asked)
      await answer(answered)
    },
    interrupt: () => fire("Interrupt", { turn_id: turnId }),
    end: () => fire("SessionEnd", { reason: "other" }),
  }
}
