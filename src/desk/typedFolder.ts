import { homedir } from "node:os"
import { resolve } from "node:path"

/** A page has no current folder, so a relative path starts from the person's home. */
export const typedFolder = (typed: string): string =>
  resolve(
    homedir(),
    typed
      .trim()
      .replace(/^(["'])(.*)\1$/, "$2")
      .replace(/^[~～](\/|$)/, ""),
  )
