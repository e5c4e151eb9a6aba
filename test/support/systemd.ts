// A `systemctl` for a machine without systemd: it runs a unit's own command in a bare environment, again if it fails.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { World } from "./world.ts"

const SYSTEMCTL = String.raw`
const { spawn, spawnSync } = require("node:child_process")
const fs = require("node:fs")
const [verb, name] = process.argv.slice(2).filter((word) => !word.startsWith("--"))
const note = (line) => fs.appendFileSync(__dirname + "/calls", line + "\n")
const active = __dirname + "/active"
if (verb === "supervise") {
  const unit = fs.readFileSync(process.env.HOME + "/.config/systemd/user/" + name, "utf8")
  const [, file, word] = /^ExecStart=(\S+) (".*")$/m.exec(unit)
  const script = JSON.parse(word).replace(/([%$])\1/g, "$1")
  for (let status; status !== 0 && fs.existsSync(script); note("exit " + status)) {
    status = spawnSync(file, [script], { cwd: "/", env: { HOME: process.env.HOME }, stdio: "ignore" }).status
  }
  fs.rmSync(active)
} else if (fs.existsSync(__dirname + "/away")) {
  console.error("Failed to connect to bus: No medium found")
  process.exit(1)
} else {
  note(verb)
  if (verb === "start" && !fs.existsSync(active)) {
    fs.writeFileSync(active, "")
    spawn(process.execPath, [__filename, "supervise", name], { detached: true, stdio: "ignore" }).unref()
  }
}`

export function installSystemctl(world: World) {
  const folder = world.folder("systemd")
  writeFileSync(join(folder, "systemctl"), `#!${process.execPath}${SYSTEMCTL}`, { mode: 0o755 })
  world.env.PATH = `${folder}:${world.env.PATH}`
  return {
    /** Each verb that it was given, and how each run of the unit ended. */
    calls: () => readFileSync(join(folder, "calls"), "utf8").trim().split("\n"),
    goAway: () => writeFileSync(join(folder, "away"), ""),
  }
}
