/** `ally completions`: a script for the shell, made from the command table. It runs no Ally when Tab is pressed. */
import * as Effect from "effect/Effect"
import { basename } from "node:path"
import { foldTyped } from "../domain/text.ts"
import { type Action, action, type Entry, type Section, WrongUsage } from "./kit/command.ts"
import { argument } from "./kit/options.ts"
import { result } from "./kit/output.ts"
import { isOption } from "./kit/parameters.ts"

interface Word {
  readonly name: string
  readonly summary: string
}

/** What may follow the command `path`, such as "ally assistant". */
interface Menu {
  readonly path: string
  readonly words: ReadonlyArray<Word>
}

const COMMON: ReadonlyArray<Word> = [
  { name: "--json", summary: "Print one JSON document" },
  { name: "--yes", summary: "Agree without being asked" },
  { name: "--help", summary: "Show the options" },
]

const menusOf = (path: string, entries: ReadonlyArray<Entry<unknown, unknown>>): Effect.Effect<ReadonlyArray<Menu>> =>
  Effect.forEach(entries, ({ name, load }) =>
    Effect.flatMap(load, (runnable) => {
      if (runnable._tag === "Group") return menusOf(`${path} ${name}`, runnable.entries)
      const options = runnable.parameters().filter(isOption)
      const words = [...options.map(({ name, description }) => ({ name, summary: description })), ...COMMON]
      return Effect.succeed([{ path: `${path} ${name}`, words }])
    }),
  ).pipe(Effect.map((below) => [{ path, words: entries }, ...below.flat()]))

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`

// Each script follows the typed words down the table. After an action it offers options for a dash, and else files.

const bash = (menus: ReadonlyArray<Menu>): string => `_ally_menu() {
  case $1 in
${menus.map(({ path, words }) => `    '${path}') menu='${words.map(({ name }) => name).join(" ")}' ;;`).join("\n")}
    *) return 1 ;;
  esac
}
_ally() {
  local at=ally menu word typed=\${COMP_WORDS[COMP_CWORD]}
  _ally_menu ally
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do _ally_menu "$at $word" && at="$at $word"; done
  COMPREPLY=()
  [[ $menu == -* && $typed != -* ]] || COMPREPLY=($(compgen -W "$menu" -- "$typed"))
}
complete -o default -F _ally ally`

const zshMenu = ({ path, words }: Menu): string =>
  `    '${path}') menu=(${words.map(({ name, summary }) => quoted(`${name}:${summary}`)).join(" ")}) ;;`

const zsh = (menus: ReadonlyArray<Menu>): string => `_ally_menu() {
  case $1 in
${menus.map(zshMenu).join("\n")}
    *) return 1 ;;
  esac
}
_ally() {
  local at=ally word
  local -a menu
  _ally_menu ally
  for word in \${words[2,CURRENT-1]}; do _ally_menu "$at $word" && at="$at $word"; done
  if [[ $menu[1] == -* && $PREFIX != -* ]]; then _files; else _describe ally menu; fi
}
compdef _ally ally`

const fishMenu = ({ path, words }: Menu): ReadonlyArray<string> =>
  words.map(({ name, summary }) => {
    const word = name.startsWith("--") ? `-l ${name.slice(2)}` : `-f -a ${name}`
    return `complete -c ally -n '__ally_at ${path}' ${word} -d '${summary.replace(/['\\]/g, "\\$&")}'`
  })

const fish = (
  menus: ReadonlyArray<Menu>,
): string => `set -g __ally_menus ${menus.map(({ path }) => `'${path}'`).join(" ")}
function __ally_at
  set -l at ally
  for word in (commandline -opc)[2..-1]
    contains -- "$at $word" $__ally_menus; and set at "$at $word"
  end
  test "$at" = "$argv"
end
${menus.flatMap(fishMenu).join("\n")}`

const SHELLS = new Map(Object.entries({ bash, zsh, fish }))

export const completions = (sections: ReadonlyArray<Section<unknown, unknown>>): Action<WrongUsage, never> =>
  action(
    { shell: argument("SHELL", "bash, zsh or fish") },
    Effect.fn("ally completions")(function* ({ shell }) {
      const write = SHELLS.get(basename(foldTyped(shell)).toLowerCase())
      if (write === undefined) return yield* new WrongUsage({ problem: "SHELL must be bash, zsh or fish" })
      const listed = sections.flatMap(({ heading, entries }) => (heading === undefined ? [] : entries))
      const script = write(yield* menusOf("ally", listed))
      yield* result({ script }, script)
    }),
  )
