/** The licences of the packages that are bundled into `dist/`, which most of them require to go along. */
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"

const noticeOf = (folder: string): string => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim())
  return [`## ${name} - ${version} (${license})`, ...texts].join("\n\n")
}

/** `inputs` are the bundled files, as paths from `root`. */
export const licencesOf = (root: string, inputs: Iterable<string>): string => {
  const folders = new Set([...inputs].flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []))
  const notices = new Set([...folders].map((folder) => noticeOf(join(root, folder))))
  return `${["# Licences of the packages bundled into the program", ...[...notices].toSorted()].join("\n\n")}\n`
}
