import type { Activity } from "../../threads/LiveTurns.ts"

const notShown = (count: number): string => `${count} older ${count === 1 ? "one is" : "ones are"} not shown.`

export const en = {
  help: [
    "Write to me and Codex answers, in this chat's thread. In a group, mention me each time.",
    "/new [workspace]: start a thread",
    "/threads [all]: list threads",
    "/takeover [handle] [force]: carry a thread on here",
    "/codex: the command that takes it back to the terminal",
    "/stop: interrupt the running turn",
    "/approve, /deny: answer Codex's request",
    "/answer <number or words>: answer Codex's question",
    "/status: this chat's thread and its owner",
    "/rename <title>: name this chat's thread",
    "/archive [handle]: put a thread away",
    "/attach [name or all]: give a handle to a thread begun without Ally",
    "/watch [handle], /unwatch [handle]: hear when a thread finishes or waits elsewhere",
    "/help: this list",
  ].join("\n"),
  unknownCommand: (name: string, meant: string | undefined) =>
    `/${name} is not a command, so nothing was done. ${meant ? `Did you mean /${meant}? ` : ""}Send /help for the list. To send it to Codex, put a word before it.`,
  misused: (name: string) =>
    `That is not how /${name} is used, so nothing was done. Send /help to see how. To send it to Codex, put a word before it.`,
  inputRefused: {
    unsupported: (kind: string) =>
      `Not sent: Codex takes only text, images and files, and this message is of another kind (${kind}).`,
    tooLarge: (limit: string) => `Not sent: a message's images and files may take up to ${limit} together.`,
    download: (reason: string) => `Not sent: an image or file could not be fetched. ${reason}`,
    quote: (reason: string) => `Not sent: the quoted message could not be read. Paste its text instead. ${reason}`,
  },
  stale: (text: string) =>
    `“${text}” was written over ten minutes ago, so it was not run. Send it again if you still want it.`,
  superseded: (text: string) =>
    `“${text}” was written before this chat's last /new or /takeover, so it was not run. Send it again if you still want it.`,
  abandoned: (text: string) =>
    `Ally stopped while handling “${text}”, and it may not have run. Send it again if you still want it.`,
  internalError: "Ally failed on that message. Run `ally doctor` on the computer, then send it again.",

  pairing: {
    allowed: "Paired. Write to me to start a thread, or send /help.",
    guest: "Paired as a guest. Mention me in a group to work on its threads. I do not answer guests in private.",
    refused: "That code is wrong or has expired. Run `ally feishu pair` for a new one.",
  },
  alreadyAllowed: "You can already use this bot. Send /help for the commands.",

  created: (handle: string, folder: string) => `Started thread ${handle} in ${folder}. Send your first message.`,
  tookOver: (thread: string) => `This chat now writes to ${thread}.`,
  lastPrompt: (text: string) => `Last asked: ${text}`,
  lastAnswer: "Last answer:",
  stillRunning: "That turn is still running. Its answer will come here.",
  unfinished: "That turn did not finish.",
  backToTerminal: (handle: string) => `Run this on the computer to carry ${handle} on in the terminal:`,
  steered: "Added to the running turn.",
  steeredWhileWaiting:
    "Added to the running turn, but Codex reads it only after its request is answered. Send /approve, /answer or /deny.",
  renamed: (handle: string, title: string) => `Thread ${handle} is now “${title}”.`,
  putAway: (handle: string) =>
    `Archived thread ${handle}. \`ally unarchive ${handle}\` on the computer brings it back.`,
  attached: "Attached. To carry one on here:",
  states: {
    idle: "Nothing is running.",
    running: "A turn is running.",
    waiting: "Codex is waiting for an answer from the owner.",
  },
  watching: (handle: string) =>
    `Watching ${handle}. While it is not this chat's to write to, you will hear when it finishes a turn or waits. Send /unwatch ${handle} to stop.`,
  watches: (handles: ReadonlyArray<string>) => `Watching: ${handles.join(", ")}`,
  unwatched: (handles: ReadonlyArray<string>) => `No longer watching ${handles.join(", ")}.`,
  notWatching: "There is no such watch in this chat.",
  watched: {
    completed: (owner: string) => `A turn finished in ${owner}.`,
    interrupted: (owner: string) => `A turn was stopped in ${owner}.`,
    failed: (owner: string) => `A turn failed in ${owner}.`,
    waiting: (owner: string) => `Codex is waiting for an approval or an answer in ${owner}.`,
  },
  howToTakeOver: (handle: string) => `Send /takeover ${handle} to carry it on here.`,

  buttons: {
    takeover: (handle: string) => `Take over ${handle}`,
    watch: (handle: string) => `Watch ${handle}`,
    unwatch: (handle: string) => `Stop watching ${handle}`,
    attach: "Attach",
    new: "New thread",
    approve: "Approve",
    deny: "Deny",
    skip: "Skip",
  },
  clickTaken: "Got it.",
  clickOutdated: "This button no longer works.",
  clickForbidden: "You may not use this button.",
  notForGuests:
    "A guest can work only on threads that this group has held, and cannot start or attach one, force a takeover or answer Codex's requests. Send /threads for the list.",

  threadsTitle: "Threads",
  statusTitle: "This chat's thread",
  moreUnattached: (count: number) => `${notShown(count)} \`ally attach --list\` lists them all.`,
  noThreads: "There are no threads yet. Send a message or /new to start one.",
  moreThreads: (count: number) => `${notShown(count)} \`ally threads\` lists them all.`,
  unattached: (count: number) =>
    `Threads with no handle yet: ${count}. Send /attach, or run \`ally attach --list\` on the computer.`,
  untitled: "(no prompt yet)",
  veiled: "(title hidden in this group)",
  owner: (surface: string) => `owner: ${surface}`,
  boundTo: (surfaces: ReadonlyArray<string>) => `bound to: ${surfaces.join(", ")}`,
  marks: { default: "default", attached: "attached", archived: "archived" },
  terminal: "the terminal",
  desk: "the desk",
  thisChat: "this chat",
  otherChat: (idEnd: string) => `another chat (…${idEnd})`,
  justNow: "just now",
  locale: "en",

  emptyAnswer: "The turn finished without an answer.",
  interrupted: "The turn was stopped.",
  failed: (reason: string) => `The turn failed: ${reason}`,
  lost: "Codex or Ally stopped before the turn finished. The thread is safe; send your message again.",
  asksToRun: (folder: string) => `Codex asks to run this in ${folder}:`,
  asksToCall: (tool: string, server: string) => `Codex asks to call the tool ${tool} of ${server} with:`,
  asksToChange: "Codex asks to change these files:",
  changeKinds: { add: "Add", delete: "Delete", update: "Change" },
  reason: (text: string) => `Its reason: ${text}`,
  howToDecide: "You can also send /approve or /deny.",
  howToAnswer: "Send /answer with an option's number or your own words, or /deny to skip.",
  approvalTitle: "Approval",
  questionTitle: "Question",
  outcomes: {
    accept: "Approved.",
    decline: "Denied.",
    moved: "The thread was taken over, and its new owner is asked instead.",
    withdrawn: "This request no longer waits.",
  },
  answered: (answer: string) => `Answered: ${answer}`,
  requestDeclined: (gist: string) =>
    `Codex asked for something that a chat cannot answer${gist && ` (“${gist}”)`} and was told no. Send /codex to go on in the terminal.`,

  progress: {
    states: { working: "Working", done: "Done", stopped: "Stopped", failed: "Failed", gone: "No longer followed here" },
    elapsed: (minutes: number, seconds: number) => (minutes > 0 ? `${minutes} min ${seconds} s` : `${seconds} s`),
    activities: {
      thinking: "Thinking",
      writing: "Writing",
      running: "Running",
      editing: "Editing",
      searching: "Searching",
      usingTool: "Using a tool",
    } satisfies Record<Activity["kind"], string>,
    stop: "Stop",
  },
  masked: "(Feishu's content audit refused this message, so e-mail addresses and phone numbers are hidden.)",
  refusedByAudit: "Feishu's content audit refused a reply. Send /codex to read the thread in the terminal.",
  undeliverable: (reason: string) =>
    `A reply could not be delivered (${reason}). Send /codex to read the thread in the terminal.`,

  noCandidates: "There is no thread to choose. Send /new to start one.",
  ambiguous: "Which thread do you mean?",
  nothingToAttach: "Every thread in this assistant's workspaces already has a handle.",
  ambiguousAttach: "Several threads have no handle. Choose one, or send /attach all:",
  unknownCodexThread: (reference: string) =>
    `No thread in this assistant's workspaces is named “${reference}”. Send /attach to choose one.`,
  unknownHandle: (handle: string) => `No thread has the handle “${handle}”. Send /threads for the list.`,
  archived: (handle: string) =>
    `Thread ${handle} is archived. Send /new to start another, or run \`ally unarchive ${handle}\` on the computer.`,
  notBound: "This chat has no thread yet. Send a message or /new to start one, or /takeover to carry one on.",
  notSent: "Not sent to Codex",
  ownedElsewhere: (handle: string, owner: string) =>
    `Thread ${handle} now belongs to ${owner}. Send /takeover ${handle} to carry it on here, or /new to start another.`,
  overtaken: (handle: string) =>
    `Thread ${handle} was just taken over elsewhere. Send /takeover ${handle} to carry it on here, or /new to start another.`,
  heldByAnotherProcess: (handle: string) =>
    `A Codex that runs outside Ally has thread ${handle} open. Close it, or send /takeover ${handle} force to end it.`,
  writerNotEnded: (pid: number) =>
    `Process ${pid} holds the thread and was not ended. Close it on the computer and try again.`,
  workspaceMissing: (folder: string) =>
    `The workspace ${folder} no longer exists. Restore it, or send /new with another.`,
  unknownWorkspace: (typed: string) => `“${typed}” does not name one workspace. Send one of these:`,
  invalidTitle: (limit: number) => `A title needs 1 to ${limit} characters.`,
  unknownAssistant: "This bot's assistant has been removed. Run `ally assistant list` on the computer.",
  loginRequired: (assistant: string) =>
    `Codex is not signed in. Run \`ally assistant login ${assistant}\` on the computer.`,
  codexRefused: (reason: string) => `Codex refused that: ${reason}\nTry again, or send /new to start another thread.`,
  codexUnreachable: (reason: string) =>
    `Codex cannot be reached: ${reason}\nTry again, or run \`ally doctor\` on the computer.`,
  maybeTaken: (handle: string) =>
    `Codex stopped while Ally was passing that message to ${handle}, and it may not have run. Send it again if you still want it.`,
  noRunningTurn: (handle: string) => `Nothing is running in thread ${handle}.`,
  nothingToDecide: "Nothing was waiting for this chat's approval or answer when you wrote that.",
  wanted: {
    decision: "Codex is waiting for an approval, not an answer. Send /approve or /deny.",
    answer: "Codex asked a question. Send /answer with an option's number or your own words, or /deny to skip.",
  },
  ambiguousApproval: "Several threads are waiting. Name the one you mean:",
}
