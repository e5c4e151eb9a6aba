// Runs a command in a real pseudo-terminal and renders it as a terminal emulator would.
import { spawn } from "@lydell/node-pty"
import xterm from "@xterm/headless"
import { createWatch, matches, type Pattern } from "./eventually.ts"

const KEYS = {
  enter: "\r",
  escape: "\x1b",
  tab: "\t",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  "ctrl-c": "\x03",
  "ctrl-d": "\x04",
  "ctrl-u": "\x15",
}

export interface TerminalOptions {
  cwd: string
  env: Record<string, string>
  cols?: number
  rows?: number
}

export type Terminal = ReturnType<typeof startTerminal>

export function startTerminal(file: string, args: Array<string>, { cwd, env, cols = 140, rows = 60 }: TerminalOptions) {
  const emulator = new xterm.Terminal({ cols, rows, scrollback: 5000, allowProposedApi: true })
  const child = spawn(file, args, { name: "xterm-256color", cols, rows, cwd, env })
  const watch = createWatch()
  let running = true
  let exitCode: number | undefined

  const write = (data: string) => void (running && child.write(data))
  // The emulator answers queries for the cursor and the device itself. Having no colours, it leaves those to us.
  emulator.onData(write)
  for (const [query, colour] of [
    [10, "ffff/ffff/ffff"],
    [11, "0000/0000/0000"],
  ] as const) {
    emulator.parser.registerOscHandler(query, (data) => {
      if (data === "?") write(`\x1b]${query};rgb:${colour}\x1b\\`)
      return true
    })
  }
  child.onData((data) => emulator.write(data, watch.changed))

  const exited = new Promise<number>((resolve) =>
    child.onExit(({ exitCode: code, signal }) => {
      running = false
      emulator.write("", () => {
        exitCode = signal ? 128 + signal : code
        watch.changed()
        resolve(exitCode)
      })
    }),
  )

  const textOf = (buffer: typeof emulator.buffer.active) => {
    let text = ""
    for (let row = 0; row < buffer.length; row++) {
      const line = buffer.getLine(row)
      text += (line?.isWrapped ? "" : "\n") + line?.translateToString(true)
    }
    return text
      .replace(/ +$/gm, "")
      .replace(/\n{3,}/g, "\n\n")
      .trim()
  }

  /** All that the user can see or scroll back to, and what a full-screen program covers. */
  const screen = () => {
    const { active, normal } = emulator.buffer
    return active.type === "normal" ? textOf(normal) : `${textOf(normal)}\n${textOf(active)}`
  }

  const until = (wanted: string, condition: () => boolean, timeout?: number) =>
    watch.until(
      () => {
        if (condition()) return screen()
        if (exitCode !== undefined) throw new Error(`Exited with ${exitCode} before ${wanted}:\n${screen()}`)
        return undefined
      },
      () => `Gave up waiting for ${wanted}:\n${screen()}`,
      timeout,
    )

  /** Resolves with the screen once it shows `pattern`. */
  const waitFor = (pattern: Pattern, timeout?: number) =>
    until(`"${pattern}"`, () => matches(screen(), pattern), timeout)

  return {
    pid: child.pid,
    /** The exit code, as a shell gives it. */
    exited,
    screen,
    waitFor,
    /** Sends keystrokes, as for a dialog's shortcut or a line prompt. */
    type: write,
    press: (key: keyof typeof KEYS) => write(KEYS[key]),
    /** Enters a prompt in the Codex UI. It is pasted: after fast typing the UI takes Enter for a line break. */
    async submit(text: string) {
      const ready = () => matches(screen(), /^›/m) && !matches(screen(), /^ *loading$/m)
      await until("the Codex prompt", () => emulator.modes.bracketedPasteMode && ready())
      write(`\x1b[200~${text}\x1b[201~${KEYS.enter}`)
    },
    /** Signals the command and what it started in this terminal, as closing a window does with SIGHUP. */
    async kill(signal: NodeJS.Signals = "SIGKILL") {
      try {
        if (running) process.kill(-child.pid, signal)
      } catch {
        // Its group is gone already, or not yet made.
        child.kill(signal)
      }
      return exited
    },
  }
}
