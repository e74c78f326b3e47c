/** A check's way to its agent. */
export interface AgentLine {
  id: string;
}
