/** The text of the service's files. The manager's own file only names a private script, which holds the rest. */
import { shellWord } from "../kit/text.ts"

export interface Launch {
  readonly node: string
  readonly program: string
  readonly args: ReadonlyArray<string>
  readonly log: string
  readonly variables: Readonly<Record<string, string>>
}

export const launchScript = ({ node, program, args, log, variables }: Launch): string =>
  [
    "# Written by `ally service install`. It holds keys, so keep it private.",
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}`),
    `(umask 077; : >>${shellWord(log)})`,
    `exec >/dev/null 2>>${shellWord(log)}`,
    "# Ending well keeps the manager from trying for ever once Ally has been removed.",
    `[ -e ${shellWord(program)} ] || { echo "Ally is no longer installed where the service looks" >&2; exit 0; }`,
    "# An upgrade of Node may move it.",
    `node=${shellWord(node)}; [ -x "$node" ] || node=node`,
    `command -v "$node" || { echo "Node is no longer where the service looks. Run: ally service install" >&2; exit 0; }`,
    `cd / && exec "$node" ${[program, ...args].map(shellWord).join(" ")}\n`,
  ].join("\n")

const systemdWord = (word: string): string => JSON.stringify(word).replace(/[%$]/g, "$&$&")

// Both managers restart only a host that failed, so one that `ally stop` ended stays stopped.
export const systemdUnit = (script: string): string => `[Unit]
Description=Ally's host
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/sh ${systemdWord(script)}
Restart=on-failure
RestartSec=5
SuccessExitStatus=130
KillMode=mixed

[Install]
WantedBy=default.target
`

const xmlText = (text: string): string => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`)

// Without ProcessType, launchd throttles the host and every command that Codex runs.
export const launchdPlist = (label: string, script: string): string => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>${label}</string>
  <key>ProgramArguments</key><array><string>/bin/sh</string><string>${xmlText(script)}</string></array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`
