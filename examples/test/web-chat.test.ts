import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { hasChromium, launchChromium } from "../../servers/chromium.ts"
import { freePort, host, launch, scratchFolder } from "../../servers/process.ts"

test.skipIf(!hasChromium())("the web chat survives a reload and kill -9 in the middle of an answer", async () => {
  const [folder, port] = [scratchFolder(), await freePort()]
  const server = join(import.meta.dirname, "../web-chat/server.ts")
  const settings = [`PORT=${port}`, `COUNTERFOIL_STORE=sqlite:${join(folder.path, "chat.db")}`, "OPENAI_API_KEY="]
  const start = (delay) =>
    launch(
      "env",
      [...settings, `WORD_DELAY_MS=${delay}`, process.execPath, "--conditions=counterfoil-source", server],
      {
        port,
        folder: folder.path,
      },
    )
  // The first server never gets past the first word, so the kill cannot come too late.
  let [kill, browser] = await Promise.all([start(600_000), launchChromium()])
  onTestFinished(() => Promise.all([browser.close(), kill()]).then(folder.remove))

  const page = await browser.newPage()
  const errors = []
  page.on("pageerror", (error) => errors.push(error))
  const shows = (selector, hasText) => page.locator(selector, { hasText }).waitFor()
  const question = "Refund <img src=x onerror=alert(1)> please"
  await page.goto(`http://${host}:${port}`)
  await page.getByLabel("Message").fill(question)
  await page.keyboard.press("Enter")
  await shows(".approval", "refund")
  await page.reload()
  await page.getByRole("button", { name: "Approve" }).click()
  await shows("#draft", "Done:")

  await page.reload()
  // The browser's own EventSource follows too, and has to find its way back by Last-Event-ID.
  await page.evaluate(() => {
    globalThis.heard = []
    new EventSource(`/api/sessions/${localStorage.chat}/events`).onmessage = ({ data }) =>
      heard.push(JSON.parse(data).event)
  })
  await page.waitForFunction(() => heard.some(({ replace }) => replace) && document.querySelector("#draft").textContent)
  await kill()
  await shows("#status", "Connecting")
  const half = await page.locator("#draft").textContent()
  kill = await start(0)

  await shows("#log .assistant", "nothing will happen twice.")
  await shows("#status", "Saved")
  const [asked, called, result, answer, ...more] = await page.locator("#log > *").allTextContents()
  expect([asked, called, result, more]).toEqual([
    question,
    'refund {"order":1042}',
    '↳ {"order":1042,"refunded":"$48.00"}',
    [],
  ])
  expect(answer.match(/Done:/g)).toHaveLength(1)
  expect(half).toMatch(/^Done:/)
  expect(answer.slice(0, half.length)).toBe(half)
  expect(await page.locator("#draft, .approval, img").filter({ visible: true }).count()).toBe(0)

  await page.waitForFunction(() => heard.at(-1).finishReason === "stop" && heard.at(-1)._tag === "RunCompleted")
  const heard = await page.evaluate(() => globalThis.heard)
  expect(
    heard.filter(({ _tag }) => /^(Run|ToolResult)/.test(_tag)).map((event) => event.errorKind ?? event._tag),
  ).toEqual([
    ...["RunStarted", "RunCompleted"],
    ...["RunStarted", "ToolResult", "Abandoned"],
    ...["RunStarted", "RunCompleted"],
  ])
  expect(errors).toEqual([])
})
