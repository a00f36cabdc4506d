import type { FromEncoder, RawFrame } from "./camera.worker";
import Encoder from "./camera.worker?worker";
import { deviceClockS } from "./clock";

export interface FrameSink {
  /** Asked before each frame is taken, so that a slow link gets fewer frames and never older ones. */
  wantsFrame: () => boolean;
  onFrame: (jpeg: ArrayBuffer, capturedS: number) => void;
}

/** Returns the function that stops it. */
export function recordFrames(track: MediaStreamTrack, { wantsFrame, onFrame }: FrameSink) {
  const video = playUnseen(track);
  const encoder = new Encoder();
  let encoding = false;
  let due = false;

  async function take() {
    if (video.paused) void video.play().catch(() => undefined);
    // A muted track repeats its last picture, which must not pass for a new one.
    if (encoding || track.muted || video.readyState < video.HAVE_CURRENT_DATA || !wantsFrame()) return;
    [encoding, due] = [true, false];
    const capturedS = deviceClockS();
    const bitmap = await createImageBitmap(video);
    encoder.postMessage({ bitmap, capturedS } satisfies RawFrame, [bitmap]);
  }

  encoder.onmessage = ({ data }: MessageEvent<FromEncoder>) => {
    if (data.type === "tick") due = true;
    else encoding = false;
    // A tick that came during an encoding is made up for, or a slightly slow encoder would halve the rate.
    if (due) take().catch(() => (encoding = false));
    if (data.type === "frame" && wantsFrame()) onFrame(data.jpeg, data.capturedS);
  };
  return () => {
    encoder.onmessage = null;
    encoder.terminate();
    video.srcObject = null;
    video.remove();
  };
}

/** Safari decodes only a video that is in the document. */
function playUnseen(track: MediaStreamTrack): HTMLVideoElement {
  const video = Object.assign(document.createElement("video"), {
    className: "unseen-video",
    ariaHidden: "true",
    autoplay: true,
    muted: true,
    playsInline: true,
    srcObject: new MediaStream([track]),
  });
  document.body.append(video);
  return video;
}
