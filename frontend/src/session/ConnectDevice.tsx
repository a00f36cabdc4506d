import { useQuery } from "@tanstack/react-query";
import { Glasses, Laptop, Smartphone, Video } from "lucide-react";
import { useState } from "react";
import { deviceLinkQuery } from "../api/sessions";
import type { DeviceLinkInfo } from "../api/types.gen";
import { useOwnCamera } from "../device/useOwnCamera";
import { Button, CopyText, ErrorNotice, Loaded } from "../ui";

const SOURCES = { aria1: "Aria Gen 1", aria2: "Aria Gen 2", "gopro:SERIAL": "GoPro", webcam: "Webcam" };

interface ConnectProps {
  sessionId: string;
  /** The browser is about to ask for the camera. */
  onAsk?: () => void;
}

export function ConnectDevice({ sessionId, onAsk }: ConnectProps) {
  const link = useQuery(deviceLinkQuery(sessionId));
  return (
    <Loaded query={link}>
      {(info) => (
        <div className="connect">
          <ThisComputer sessionId={sessionId} onAsk={onAsk} />
          <Phone link={info} />
          <CaptureCommand url={info.url} />
        </div>
      )}
    </Loaded>
  );
}

function ThisComputer({ sessionId, onAsk }: ConnectProps) {
  const camera = useOwnCamera(() => sessionId);
  function join() {
    camera.join();
    onAsk?.();
  }
  return (
    <section className="stack tight">
      <div className="row spread">
        <h3>
          <Laptop /> This computer
        </h3>
        <Button variant="primary" icon={Video} busy={camera.busy} onClick={join}>
          Use this computer's camera
        </Button>
      </div>
      <ErrorNotice error={camera.error} />
    </section>
  );
}

function Phone({ link }: { link: DeviceLinkInfo }) {
  return (
    <section className="phone">
      <div className="stack tight">
        <h3>
          <Smartphone /> A phone or another laptop
        </h3>
        <p className="small muted">
          {link.phone_ready ? (
            "Scan the code on the same Wi-Fi, and accept the certificate. The link can feed this session and do no more."
          ) : (
            <>
              Other devices cannot use this link yet: a phone allows its camera only over HTTPS. Restart the server with{" "}
              <code>puzzlemate serve --lan</code> to get a QR code here.
            </>
          )}
        </p>
        <CopyText text={link.url} label="the device link" />
      </div>
      {link.phone_ready && <img src={link.qr_code} alt="QR code of the device link" />}
    </section>
  );
}

function CaptureCommand({ url }: { url: string }) {
  const [source, setSource] = useState("aria1");
  return (
    <section className="stack tight">
      <div className="row spread">
        <h3>
          <Glasses /> Glasses or a camera
        </h3>
        <select aria-label="Source" value={source} onChange={(event) => setSource(event.target.value)}>
          {Object.entries(SOURCES).map(([spec, name]) => (
            <option key={spec} value={spec}>
              {name}
            </option>
          ))}
        </select>
      </div>
      <CopyText text={`puzzlemate capture --source ${source} --link "${url}"`} label="the command" />
      {source.endsWith("SERIAL") && <p className="small muted">Put the camera's serial number in place of SERIAL.</p>}
    </section>
  );
}
