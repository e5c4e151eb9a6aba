import type { Activity } from "../../threads/LiveTurns.ts"

export const progressEn = {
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
}

export const progressZh: typeof progressEn = {
  states: { working: "处理中", done: "已完成", stopped: "已停止", failed: "失败", gone: "这里不再跟进" },
  elapsed: (minutes, seconds) => (minutes > 0 ? `${minutes} 分 ${seconds} 秒` : `${seconds} 秒`),
  activities: {
    thinking: "正在思考",
    writing: "正在撰写",
    running: "正在运行",
    editing: "正在修改",
    searching: "正在搜索",
    usingTool: "正在使用工具",
  },
  stop: "停止",
}
