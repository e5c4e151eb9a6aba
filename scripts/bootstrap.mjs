// Installs the locked dependencies if any is missing, so that every npm script works in a fresh clone.
// It runs before anything is installed, which is why it is plain JavaScript.
import { spawnSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"

const read = (file) => JSON.parse(readFileSync(file, "utf8"))
const { dependencies, devDependencies } = read("package.json")

const isInstalled = ([name, version]) => {
  const manifest = `node_modules/${name}/package.json`
  return existsSync(manifest) && read(manifest).version === version
}

if (process.platform === "win32") {
  console.error("Ally runs on Linux and macOS. On Windows, use it inside WSL: https://learn.microsoft.com/windows/wsl")
  process.exit(1)
}

if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  console.error("Installing dependencies. This takes a few minutes if SQLite has to be compiled.")
  const flags = ["--global=false", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"]
  // npm sets this in the passing clone of a git URL, which only builds, and so need not compile SQLite.
  if (process.env._PACOTE_NO_PREPARE_) flags.push("--ignore-scripts")
  // npm's output goes to stderr, to keep stdout for the command that was asked for.
  process.exit(spawnSync("npm", ["ci", ...flags], { stdio: ["ignore", 2, 2] }).status ?? 1)
}
