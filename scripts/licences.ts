/** The licences of the packages that are bundled into `dist/`, which most of them require to go along. */
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"

const noticeOf = (folder: string): string => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
  const read = (names: RegExp): ReadonlyArray<string> =>
    readdirSync(folder).flatMap((file) => (names.test(file) ? readFileSync(join(folder, file), "utf8").trim() : []))
  const files = read(/^(licen[cs]e|copying|notice)/i)
  // A few packages keep theirs at the end of the README.
  const texts = files.length > 0 ? files : read(/^readme/i).flatMap((text) => /^Copyright[^]*/m.exec(text)?.[0] ?? [])
  return [`## ${name} - ${version} (${license})`, ...texts].join("\n\n")
}

/** `inputs` are the bundled files, as paths from `root`. */
export const licencesOf = (root: string, inputs: Iterable<string>): string => {
  const folders = new Set([...inputs].flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []))
  const notices = new Set([...folders].map((folder) => noticeOf(join(root, folder))))
  return `${["# Licences of the packages bundled into the program", ...[...notices].toSorted()].join("\n\n")}\n`
}
