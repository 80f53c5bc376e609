/** Effect's prompt and tools, as an AI SDK model takes them. */
import type * as Prompt from "effect/ai/Prompt"
import * as Tool from "effect/ai/Tool"
import * as Context from "effect/Context"
import * as Predicate from "effect/Predicate"
import { type AiSdkModel, BRIDGE, type ProviderOptions, type SdkMessage, SdkToolFields } from "./spec.ts"

type Version = AiSdkModel["specificationVersion"]
type Fields = Readonly<Record<string, unknown>>

const optionsOf = ({ options }: { readonly options: ProviderOptions }): { providerOptions?: ProviderOptions } =>
  Object.keys(options).length === 0 ? {} : { providerOptions: options }

const fileOf = (part: Prompt.FilePart, version: Version): Fields => {
  const { mediaType, fileName: filename } = part
  // Providers would try to fetch a data URL.
  const data =
    part.data instanceof URL ? (/^data:[^,]*;base64,(.*)/s.exec(part.data.href)?.[1] ?? part.data) : part.data
  const tagged = data instanceof URL ? { type: "url", url: data } : { type: "data", data }
  return { type: "file", mediaType, filename, data: version === "v3" ? data : tagged, ...optionsOf(part) }
}

const shownOf = (part: Prompt.ToolModelOutputPart, version: Version): Fields => {
  if (part.type === "text") return { type: "text", text: part.text, ...optionsOf(part) }
  const file = fileOf(part, version)
  if (version === "v4") return file
  const kind = part.mediaType.startsWith("image/") ? "image" : "file"
  return file.data instanceof URL ? { type: `${kind}-url`, url: file.data.href } : { ...file, type: `${kind}-data` }
}

const outputOf = ({ result, isFailure, modelOutput }: Prompt.ToolResultPart, version: Version): Fields => {
  const [first, ...rest] = modelOutput ?? []
  // Chat-completions providers send a list as JSON text, so a lone text goes as itself.
  if (modelOutput !== undefined && (first?.type !== "text" || rest.length > 0)) {
    return { type: "content", value: modelOutput.map((part) => shownOf(part, version)) }
  }
  const value = first?.type === "text" ? first.text : result
  const type = `${isFailure ? "error-" : ""}${typeof value === "string" ? "text" : "json"}`
  return { type, value, ...(first && optionsOf(first)) }
}

const partsOf = (part: Prompt.Part, version: Version): Array<Fields> => {
  switch (part.type) {
    case "text":
    case "reasoning": {
      const kept = part.options[BRIDGE]
      return [Predicate.isReadonlyObject(kept) ? kept : { type: part.type, text: part.text, ...optionsOf(part) }]
    }
    case "file":
      return [fileOf(part, version)]
    case "tool-call": {
      const { id: toolCallId, name: toolName, params: input, providerExecuted } = part
      return [
        {
          type: part.type,
          toolCallId,
          toolName,
          input,
          ...(providerExecuted && { providerExecuted }),
          ...optionsOf(part),
        },
      ]
    }
    case "tool-result":
      return [
        {
          type: part.type,
          toolCallId: part.id,
          toolName: part.name,
          output: outputOf(part, version),
          ...optionsOf(part),
        },
      ]
    default:
      return []
  }
}

/** The messages of a prompt. */
export const messagesOf = (prompt: Prompt.Prompt, version: Version): Array<SdkMessage> =>
  prompt.content.map((message) => ({
    role: message.role,
    content: message.role === "system" ? message.content : message.content.flatMap((part) => partsOf(part, version)),
    ...optionsOf(message),
  }))

/** The messages for one model. Gemini takes system messages only at the start, so it gets later ones as the user's. */
export const promptFor = (model: AiSdkModel, prompt: Prompt.Prompt): Array<SdkMessage> => {
  const messages = messagesOf(prompt, model.specificationVersion)
  if (!model.provider.startsWith("google")) return messages
  let begun = false
  return messages.map((message) => {
    begun ||= message.role !== "system"
    return begun && message.role === "system"
      ? { role: "user", content: [{ type: "text", text: message.content }] }
      : message
  })
}

/** A tool's definition. */
export const definitionOf = (tool: Tool.Any): object => {
  const { name, description } = tool
  const { provider, ...fields } = Context.get(tool.annotations, SdkToolFields) ?? { strict: Tool.getStrictMode(tool) }
  return provider === undefined
    ? { type: "function", name, description, inputSchema: Tool.getJsonSchema(tool), ...fields }
    : { type: "provider", name, ...provider }
}
