// Encodes frames off the page's thread, and sets their pace: browsers slow a background page's timers, not a worker's.

const FRAME_PERIOD_MS = 200;
const JPEG_QUALITY = 0.85;

export interface RawFrame {
  bitmap: ImageBitmap;
  capturedS: number;
}

export type FromEncoder =
  { type: "tick" } | { type: "frame"; jpeg: ArrayBuffer; capturedS: number } | { type: "failed" };

const post = (message: FromEncoder, transfer: Transferable[] = []) => postMessage(message, { transfer });
const canvas = new OffscreenCanvas(1, 1);

async function encode({ bitmap, capturedS }: RawFrame) {
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    canvas.width = bitmap.width;
    canvas.height = bitmap.height;
  }
  canvas.getContext("2d", { alpha: false })?.drawImage(bitmap, 0, 0);
  bitmap.close();
  const jpeg = await (await canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY })).arrayBuffer();
  post({ type: "frame", jpeg, capturedS }, [jpeg]);
}

onmessage = ({ data }: MessageEvent<RawFrame>) => void encode(data).catch(() => post({ type: "failed" }));
setInterval(() => post({ type: "tick" }), FRAME_PERIOD_MS);
