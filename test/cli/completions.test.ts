import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { test } from "../support/fixtures.ts"
import { missing } from "../support/programs.ts"

const shells = [
  ["bash", ["--norc"], "source ./script"],
  ["zsh", ["-f"], "autoload -U compinit; compinit -u -D; source ./script"],
  ["fish", ["--no-config"], "function ally; end; source ./script"],
] as const

test.for(shells.filter(([shell]) => !missing.includes(shell)))(
  "Tab completes commands, options and files in %s",
  async ([shell, args, load], { world }) => {
    writeFileSync(join(world.workspace, "script"), (await world.ally(["completions", shell])).stdout)
    world.folder("shop/checkout")
    const terminal = world.terminal(shell, [...args])
    terminal.type(`${load}; echo ready-$LANG\r`)
    await terminal.waitFor("ready-C")
    terminal.type("ally --json assi\tadd-w\tshop check\t")
    await terminal.waitFor("ally --json assistant add-workspace shop checkout/")
    terminal.press("ctrl-u")
    terminal.type("ally servi\tins\t--port 0 --kee\t")
    await terminal.waitFor("ally service install --port 0 --keep-awake")
  },
)
