/** The fields of an error about one session. */
export interface About {
  readonly sessionId: string
  readonly message: string
}

/** Says something of a session. The id is quoted, so that it stays text wherever the message goes. */
export const about = (sessionId: string, what: string): About => ({
  sessionId,
  message: `Session ${JSON.stringify(sessionId)} ${what}`,
})
