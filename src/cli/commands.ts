/** Every command, in the order of the help. */
import { assistant } from "./assistant.ts"
import { attach } from "./attach.ts"
import { doctor } from "./doctor.ts"
import { feishu } from "./feishu.ts"
import { host, start, status, stop } from "./host.ts"
import { onLocalState as local } from "./LocalState.ts"
import { archive, continueThread, listThreads, newThread, rename, unarchive } from "./threads.ts"

export const commands = [
  { heading: "Work", entries: [local(newThread), local(continueThread), local(attach), local(listThreads)] },
  { heading: "Tidy", entries: [local(rename), local(archive), local(unarchive)] },
  { heading: "Set up", entries: [local(assistant), local(feishu), doctor] },
  { heading: "Host", entries: [local(start), stop, local(status)] },
  { entries: [host] },
]
