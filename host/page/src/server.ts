// The live page's requests. They are relative, so each carries the token that is in the page's address.
import type { Fault, LiveState, Structure } from "./data";

export interface Step {
  member: number;
  position: number;
}

async function post<T>(target: string, request: object = {}): Promise<T> {
  const response = await fetch(target, { method: "POST", body: JSON.stringify(request) });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as T;
}

export const server = {
  structure: () => post<Structure>("structure"),
  state: (path: Step[], selected: number | undefined) => post<LiveState>("state", { path, selected }),
  command: (line: string) => post<string>("command", { line }),
  setSpeed: (scale: number | null) => post<unknown>("speed", { scale }),
  restart: (parameters: Record<string, string>) => post<Fault[]>("restart", { parameters }),
};
