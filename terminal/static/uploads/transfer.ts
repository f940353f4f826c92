// Gets one file to the server: smaller if the link is slow, and again if the link drops.
import { address, OWN_HEADER, proxyError } from "../base/api";
import { isInPanel, renewSession } from "../base/frontend";

const MAX_BYTES = 50 << 20;
const MAX_SIDE = 2000;
const WORTH_SHRINKING = 700_000;
const RETRY_MS = [300, 1000, 2000, 4000, 8000, 15000];
const GATEWAY_DOWN = [0, 502, 503, 504];

export interface Stored {
  name: string;
  image: boolean;
}

export interface Transfer {
  id: string;
  slow: boolean;
  cancelled: AbortSignal;
  onProgress(share: number): void;
  /** Calls back when the socket has reconnected: a request from before may hang for good. */
  onNewLink(restart: () => void): () => void;
}

export async function transfer(file: File, how: Transfer): Promise<Stored> {
  if (file.size > MAX_BYTES) throw new Error("The file is larger than the limit of 50 MB.");
  const body = how.slow ? await shrunk(file) : file;
  for (const delay of RETRY_MS) {
    how.cancelled.throwIfAborted();
    const reply = await post(file.name, body, how);
    if (reply.status === 200) return JSON.parse(reply.responseText);
    if (reply.getResponseHeader(OWN_HEADER)) throw new Error(reply.responseText);
    if (isInPanel && reply.status === 401) await renewSession().catch(() => {});
    else if (!GATEWAY_DOWN.includes(reply.status)) throw proxyError(reply.status);
    await new Promise((resume) => setTimeout(resume, delay));
  }
  throw new Error("The server cannot be reached.");
}

/** fetch cannot report an upload's progress. */
function post(name: string, body: Blob, how: Transfer): Promise<XMLHttpRequest> {
  return new Promise((finish) => {
    const request = new XMLHttpRequest();
    const stopListening = how.onNewLink(() => request.abort());
    how.cancelled.addEventListener("abort", () => request.abort());
    request.upload.onprogress = ({ loaded, total }) => how.onProgress(loaded / total);
    request.onloadend = () => {
      stopListening();
      finish(request);
    };
    request.open("POST", address("api/uploads", { id: how.id }));
    request.setRequestHeader(OWN_HEADER, "page");
    request.setRequestHeader("X-File-Name", encodeURIComponent(name));
    request.send(body);
  });
}

/** Only photos: a screenshot must stay sharp. What the browser cannot read, the server will. */
async function shrunk(file: File): Promise<Blob> {
  const head = String.fromCharCode(...new Uint8Array(await file.slice(0, 12).arrayBuffer()));
  if (file.size < WORTH_SHRINKING || !/^(\xff\xd8|....ftyp)/s.test(head)) return file;
  try {
    const picture = await createImageBitmap(file);
    const scale = Math.min(1, MAX_SIDE / Math.max(picture.width, picture.height));
    const canvas = new OffscreenCanvas(
      Math.round(picture.width * scale),
      Math.round(picture.height * scale),
    );
    const context = canvas.getContext("2d", {
      willReadFrequently: true,
    }) as OffscreenCanvasRenderingContext2D;
    context.imageSmoothingQuality = "medium";
    context.drawImage(picture, 0, 0, canvas.width, canvas.height);
    picture.close();
    const smaller = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.72 });
    return smaller.size < file.size ? smaller : file;
  } catch {
    return file;
  }
}
