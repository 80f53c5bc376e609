import { layer } from "@counterfoil/adapters/memory"

export const singleProcess = true
export default layer()
