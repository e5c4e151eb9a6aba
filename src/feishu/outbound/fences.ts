/** Tells where fenced code begins and ends, a line at a time. */
export interface Fence {
  readonly marks: string
  /** What stands before the marks: an indent, and perhaps a list's bullet. */
  readonly lead: string
  readonly language: string
}

const fenceLine = /^([ \t]{0,40}(?:(?:[-+*]|\d{1,9}[.)]) )?)(`{3,40}(?=[^`]*$)|~{3,40})(.*)$/s

export const fenceOpenedBy = (line: string): Fence | undefined => {
  const [, lead = "", marks, info = ""] = fenceLine.exec(line) ?? []
  return marks === undefined ? undefined : { marks, lead, language: /^ ?([\w+#-]{0,20})/.exec(info)?.[1] ?? "" }
}

export const closesFence = (line: string, fence: Fence): boolean => {
  const found = fenceOpenedBy(line)
  return (
    found?.marks === line.trim() && found.marks.startsWith(fence.marks) && found.lead.length < fence.lead.length + 4
  )
}
