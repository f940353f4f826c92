import { HEADER_BYTES } from "./protocol";

/** Build a binary frame for the server. */
export function frame(opcode: number, number: number, payload = new Uint8Array()) {
  const bytes = new Uint8Array(HEADER_BYTES + payload.length);
  bytes[0] = opcode;
  new DataView(bytes.buffer).setUint32(1, number);
  bytes.set(payload, HEADER_BYTES);
  return bytes;
}
