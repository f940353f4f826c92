import { postJson } from "../base/api";

/** Run an operation of terminal/operations/table.py. terminal/web/operations.py receives it. */
export function call<Reply>(name: string, request: object = {}): Promise<Reply> {
  return postJson(`api/${name}`, request);
}
