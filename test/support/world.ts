// A user's machine in a temporary folder: a home, an offline Codex on the scripted model, and the built `ally`.
import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs"
import { rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { delimiter, dirname, join } from "node:path"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { stringify } from "smol-toml"
import { eventually } from "./eventually.ts"
import { startModel } from "./model.ts"
import { startTerminal, type Terminal } from "./terminal.ts"

export { eventually }

export const ALLY = fileURLToPath(new URL("../../dist/ally.cjs", import.meta.url))
export const CODEX = fileURLToPath(new URL("../../node_modules/.bin/codex", import.meta.url))

export interface RunOptions {
  /** By default the first workspace. */
  cwd?: string
  /** Added to the world's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>
  stdin?: string
}

export interface RunResult {
  code: number
  stdout: string
  stderr: string
}

const offlineConfig = (modelUrl: string, workspaces: Array<string>) => ({
  model: "scripted",
  model_provider: "scripted",
  approval_policy: "on-request",
  sandbox_mode: "read-only",
  check_for_update_on_startup: false,
  cli_auth_credentials_store: "file",
  web_search: "disabled",
  analytics: { enabled: false },
  feedback: { enabled: false },
  otel: { exporter: "none", trace_exporter: "none", metrics_exporter: "none" },
  features: {
    plugins: false,
    remote_plugin: false,
    apps: false,
    daemon_updates: false,
    in_app_updates: false,
    daemon_auto_start: false,
    default_mode_request_user_input: true,
  },
  model_providers: {
    scripted: {
      name: "scripted",
      base_url: modelUrl,
      wire_api: "responses",
      request_max_retries: 0,
      stream_max_retries: 0,
    },
  },
  projects: Object.fromEntries(workspaces.map((path) => [path, { trust_level: "trusted" }])),
})

/** Whether a process still runs. An orphan that nobody has reaped yet does not. */
export function isAlive(pid: number) {
  try {
    process.kill(pid, 0)
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))
  } catch {
    return false
  }
}

/** The process groups of this world's app-servers. */
export async function appServers(world: Pick<World, "run" | "allyHome">) {
  const { stdout } = await world.run("ps", ["-A", "-ww", "-o", "pgid=,args="])
  const lines = stdout.split("\n").filter((line) => line.includes("app-server") && line.includes(world.allyHome))
  return [...new Set(lines.map((line) => parseInt(line)))]
}

export type World = Awaited<ReturnType<typeof createWorld>>

export async function createWorld() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ally-")))
  const folder = (path: string) => {
    mkdirSync(join(root, path), { recursive: true })
    return join(root, path)
  }
  const model = await startModel()
  const [home, codexHome] = [folder("home"), folder("home/.codex")]
  const [workspace, otherWorkspace] = [folder("shop"), folder("blog")]
  const allyHome = join(home, ".ally")
  const config = stringify(offlineConfig(model.url, [workspace, otherWorkspace]))
  writeFileSync(join(codexHome, "config.toml"), config)

  const env: Record<string, string> = {
    HOME: home,
    PATH: [dirname(process.execPath), "/usr/bin", "/bin", "/usr/sbin"].join(delimiter),
    LANG: "C.UTF-8",
    // Codex withholds its helper programs from a home that lies inside the temporary folder.
    TMPDIR: folder("tmp"),
    ALLY_HOME: allyHome,
    ALLY_CODEX: CODEX,
    // A host asks the system to stay awake, and this world has no system to ask.
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${root}/no-bus`,
  }
  const launch = (options: RunOptions) => ({
    cwd: options.cwd ?? workspace,
    env: Object.fromEntries(
      Object.entries({ ...env, ...options.env }).filter((entry): entry is [string, string] => entry[1] !== undefined),
    ),
  })

  let program = ALLY
  const children = new Set<ChildProcess>()
  const terminals: Array<Terminal> = []
  /** Each ALLY_HOME that a command ran in, and so may have a host. */
  const allyHomes = new Set<string | undefined>()

  async function run(file: string, args: Array<string>, options: RunOptions = {}): Promise<RunResult> {
    const child = spawn(file, args, launch(options))
    children.add(child)
    // A command may exit without reading its input.
    child.stdin.on("error", () => {}).end(options.stdin)
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "exit").finally(() => children.delete(child)),
    ])
    return { code: code ?? -1, stdout, stderr }
  }

  function terminal(file: string, args: Array<string>, options: RunOptions = {}) {
    const started = startTerminal(file, args, launch(options))
    terminals.push(started)
    return started
  }

  function ally(args: Array<string>, options: RunOptions = {}) {
    allyHomes.add(launch(options).env.ALLY_HOME)
    return run(process.execPath, [program, ...args], options)
  }

  const unexpected = (command: string, { code, stdout, stderr }: RunResult) =>
    new Error(`${command} exited with ${code}\n${stdout}${stderr}`)

  async function json(args: Array<string>, options?: RunOptions) {
    const result = await ally([...args, "--json"], options)
    if (result.code !== 0) throw unexpected(`ally ${args.join(" ")}`, result)
    return JSON.parse(result.stdout)
  }

  async function killHost(options?: RunOptions): Promise<number> {
    const { running, pid } = await json(["status"], options)
    if (!running) throw new Error("No host is running")
    process.kill(pid, "SIGKILL")
    await eventually(() => !isAlive(pid))
    return pid
  }

  return {
    root,
    home,
    allyHome,
    /** The user's own Codex home, from which assistants are seeded. */
    codexHome,
    /** The text of the offline config.toml, for making another home. */
    config,
    /** Two folders that Codex trusts. */
    workspace,
    otherWorkspace,
    env,
    model,
    /** Makes a folder under the world's root. */
    folder,
    run,
    terminal,
    ally,
    /** Runs another install of Ally from now on. */
    useProgram: (path: string) => void (program = path),
    /** The `--json` result of a command that must succeed. */
    json,
    /** The `--json` error of a command that must fail. */
    async failure(args: Array<string>, options?: RunOptions) {
      const result = await ally([...args, "--json"], options)
      if (result.code === 0 || result.stdout === "") throw unexpected(`ally ${args.join(" ")}`, result)
      return JSON.parse(result.stdout).error
    },
    allyTerminal(args: Array<string>, options: RunOptions = {}) {
      allyHomes.add(launch(options).env.ALLY_HOME)
      return terminal(process.execPath, [program, ...args], options)
    },
    /** The official terminal UI, as a user starts it by hand. */
    codexTerminal: (args: Array<string>, home = codexHome, options: RunOptions = {}) =>
      terminal(CODEX, args, { ...options, env: { CODEX_HOME: home, ...options.env } }),
    /** Makes a thread behind Ally's back and gives its Codex id. */
    async codexExec(prompt: string, { home = codexHome, cwd = workspace } = {}): Promise<string> {
      const args = ["exec", "--json", "--skip-git-repo-check", "--", prompt]
      const result = await run(CODEX, args, { cwd, env: { CODEX_HOME: home } })
      const threadId = /"thread_id":"([^"]+)"/.exec(result.stdout)?.[1]
      if (result.code !== 0 || threadId === undefined) throw unexpected("codex exec", result)
      return threadId
    },
    /** Ends the host as a crash would, and gives the pid it had. */
    killHost,
    async close() {
      program = ALLY
      for (const ALLY_HOME of allyHomes) {
        const options = { cwd: root, env: { ALLY_HOME } }
        const { code } = await ally(["stop", "--force"], options)
        // Tests break databases and settings on purpose, and then there is no host to find.
        if (code !== 0) await killHost(options).catch(() => {})
      }
      // SIGTERM, because the npm `codex` passes it on to the real program.
      const ended = [...children].map((child) => child.kill("SIGTERM") && once(child, "exit"))
      await Promise.all([...ended, ...terminals.map((started) => started.kill())])
      await model.close()
      await rm(root, { recursive: true, force: true, maxRetries: 10 })
    },
  }
}
