// Programs that only some tests need. Without one, those tests are left out and the run says so. Under CI they fail.
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"

const onPath = (...names: ReadonlyArray<string>) =>
  (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)))

export const browserPath = [
  process.env.ALLY_TEST_BROWSER ?? "",
  ...onPath("chromium", "chromium-browser", "google-chrome"),
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
].find(existsSync)

const OPTIONAL = ["zsh", "fish", ...(process.platform === "linux" ? ["systemd-analyze"] : [])]

export const missing: ReadonlyArray<string> = process.env.CI
  ? []
  : [...(browserPath ? [] : ["chromium"]), ...OPTIONAL.filter((name) => !onPath(name).some(existsSync))]
