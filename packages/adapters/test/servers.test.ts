import { expect, it } from "vitest"
import { waitFor } from "../../../servers/process.ts"
import { inProcess } from "./connect.ts"

it("ends a test server when the process that started it is killed", async () => {
  const code = `
    const { url } = await (await import("../../../servers/dynamodb.ts")).startDynalite()
    await fetch(url)
    process.stdout.write(url, () => process.kill(process.pid, "SIGKILL"))`
  const { signal, stdout: url } = await inProcess(code).catch((killed) => killed)
  expect(signal).toBe("SIGKILL")
  const refused = () =>
    fetch(url).then(
      () => undefined,
      ({ cause }) => cause.code === "ECONNREFUSED" || undefined,
    )
  expect(await waitFor("the server to end", refused)).toBe(true)
})
