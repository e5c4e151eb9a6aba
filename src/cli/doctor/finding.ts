export interface Finding {
  /** A note is worth knowing, but stops nothing. */
  readonly status: "ok" | "note" | "failed"
  readonly detail: string
}

export const ok = (detail: string): Finding => ({ status: "ok", detail })
export const noted = (detail: string): Finding => ({ status: "note", detail })
export const failed = (detail: string): Finding => ({ status: "failed", detail })
