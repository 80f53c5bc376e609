import type { TestProjectInlineConfiguration } from "vitest/config"

const project = (root: string): TestProjectInlineConfiguration => ({
  extends: true,
  test: { name: root.replace("packages/", ""), include: [`${root}/test/**/*.test.ts`] },
})

export default [
  "packages/core",
  "packages/adapters",
  "packages/conformance",
  "packages/http",
  "packages/cli",
  "examples",
  "reliability",
  "bench",
].map(project)
