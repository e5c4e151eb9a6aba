/**
 * Every command, in the order of the help. A run evaluates only the module and the services that it names, so this
 * file imports none of them outright. To add a command:
 *
 * 1. In a module of its own, export an `action(options, handler)`, or a `group([command(name, summary, …), …])`.
 * 2. Name it below with its summary, an `import()`, and `using` the bundle of services that it needs.
 * 3. For a new bundle, declare a tag in `bundles.ts`, export its `layer` from a file in `programs/bundles/`, and add
 *    a line to `programs/cli.ts`. `using` also fits one action or group, and `withBundle` one effect. A command in
 *    `programs/slimBundles.ts` must list there each bundle that its module names, which a test checks.
 * 4. Word new failures in a file in `failures/`, and add it to `failures.ts`. The compiler names any that are missing.
 */
import {
  RecordServices,
  FeishuServices,
  HostServices,
  ReadingServices,
  RegistryServices,
  ServerServices,
  ThreadServices,
  using,
} from "./bundles.ts"
import { entry, type Runnable, type WrongUsage } from "./kit/command.ts"

export const commands = [
  {
    heading: "Work",
    entries: [
      entry("new", "Start a thread in this folder's workspace and open it in Codex", () =>
        import("./threads/threads.ts").then((m) => using(ThreadServices, m.newThread)),
      ),
      entry("continue", "Bring a thread back to the terminal and open it in Codex", () =>
        import("./threads/threads.ts").then((m) => using(ThreadServices, m.continueThread)),
      ),
      entry("attach", "Give a handle to a thread that was begun without Ally", () =>
        import("./threads/attach.ts").then((m) => using(ThreadServices, m.attach)),
      ),
      entry("threads", "List threads, newest first", () =>
        import("./threads/listThreads.ts").then((m) => using(RegistryServices, m.listThreads)),
      ),
      entry("desk", "Open the desk in your browser", () =>
        import("./host/desk.ts").then((m) => using(HostServices, m.desk)),
      ),
    ],
  },
  {
    heading: "Tidy",
    entries: [
      entry("rename", "Give a thread a title", () =>
        import("./threads/threads.ts").then((m) => using(ThreadServices, m.rename)),
      ),
      entry("archive", "Put a thread away", () =>
        import("./threads/threads.ts").then((m) => using(ThreadServices, m.archive)),
      ),
      entry("unarchive", "Bring an archived thread back", () =>
        import("./threads/threads.ts").then((m) => using(ThreadServices, m.unarchive)),
      ),
    ],
  },
  {
    heading: "Record",
    entries: [
      entry("record", "Capture what you ask Codex and what it answers", () =>
        import("./record/record.ts").then((m) => using(RecordServices, m.record)),
      ),
      entry("tasks", "List and search recorded tasks", () =>
        import("./record/tasks.ts").then((m) => using(ReadingServices, m.tasks)),
      ),
      entry("show", "Read a task's prompts and answers", () =>
        import("./record/show.ts").then((m) => using(ReadingServices, m.show)),
      ),
      entry("export", "Write out all that you can read, as JSON Lines or Markdown", () =>
        import("./record/export.ts").then((m) => using(RecordServices, m.exportAll)),
      ),
      entry("delete", "Delete a task for good", () =>
        import("./record/deleteTask.ts").then((m) => using(RecordServices, m.remove)),
      ),
      entry("project", "List, rename and link your projects on the server", () =>
        import("./record/project.ts").then((m) => m.project),
      ),
      entry("link", "Show two of your tasks as one", () =>
        import("./record/link.ts").then((m) => using(RecordServices, m.link)),
      ),
      entry("unlink", "Take a linked task apart again", () =>
        import("./record/link.ts").then((m) => using(RecordServices, m.unlink)),
      ),
    ],
  },
  {
    heading: "Sync",
    entries: [
      entry("login", "Sign in to a sync server, or sign up by an invite", () =>
        import("./sync/account.ts").then((m) => using(RecordServices, m.login)),
      ),
      entry("logout", "Sign out, and stop uploading", () =>
        import("./sync/account.ts").then((m) => using(RecordServices, m.logout)),
      ),
      entry("sync", "Upload this device's record, and see how that stands", () =>
        import("./sync/sync.ts").then((m) => using(RecordServices, m.sync)),
      ),
      entry("import", "Send earlier work to your account, and what sync could not", () =>
        import("./record/importHistory.ts").then((m) => using(RecordServices, m.importHistory)),
      ),
      entry("account", "List, switch and rename your accounts", () =>
        import("./sync/account.ts").then((m) => m.account),
      ),
      entry("device", "List, pause and revoke the devices that upload", () =>
        import("./sync/device.ts").then((m) => m.device),
      ),
    ],
  },
  {
    heading: "Teams",
    entries: [
      entry("team", "Make, join and manage teams", () => import("./teams/team.ts").then((m) => m.teams)),
      entry("share", "Share with a team, see what is shared, and take it back", () =>
        import("./teams/share.ts").then((m) => using(RecordServices, m.share)),
      ),
      entry("audit", "Show who granted or ended what, and when", () =>
        import("./teams/audit.ts").then((m) => using(RecordServices, m.audit)),
      ),
    ],
  },
  {
    heading: "Set up",
    entries: [
      entry("assistant", "Manage assistants: each is a Codex home with its workspaces", () =>
        import("./threads/assistant.ts").then((m) => using(ThreadServices, m.assistant)),
      ),
      entry("feishu", "Connect a Feishu or Lark bot, and choose who may use it", () =>
        import("./feishu/feishu.ts").then((m) => using(FeishuServices, m.feishu)),
      ),
      entry("doctor", "Check the set-up, and name the fix for each fault", () =>
        import("./doctor/doctor.ts").then((m) => using(HostServices, m.doctor)),
      ),
      entry("completions", "Print Tab completions for bash, zsh or fish", (): Promise<Runnable<WrongUsage, never>> =>
        import("./completions.ts").then((m) => m.completions(commands)),
      ),
    ],
  },
  {
    heading: "Host",
    entries: [
      entry("start", "Run the host, which serves Codex to terminals and Feishu", () =>
        import("./host/host.ts").then((m) => using(FeishuServices, m.start)),
      ),
      entry("stop", "Stop the host", () => import("./host/host.ts").then((m) => using(HostServices, m.stop))),
      entry("status", "Show whether the host runs and Feishu is connected", () =>
        import("./host/status.ts").then((m) => using(FeishuServices, m.status)),
      ),
      entry("service", "Keep the host running under systemd or launchd", () =>
        import("./host/service.ts").then((m) => m.service),
      ),
    ],
  },
  {
    heading: "Server",
    entries: [
      entry("server", "Run a sync server, and look after its users and data", () =>
        import("./server/server.ts").then((m) => using(ServerServices, m.server)),
      ),
    ],
  },
  {
    entries: [
      entry("host", "Run only the host, as `ally start --detach` does", () =>
        import("./host/host.ts").then((m) => using(HostServices, m.host)),
      ),
    ],
  },
]
