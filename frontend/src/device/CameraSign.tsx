import { Video } from "lucide-react";
import { Link } from "react-router";
import { useStore } from "../api/store";
import { device } from "./client";

/** Capture goes on while other pages are visited, so every page says so. */
export function CameraSign() {
  const session = useStore(device, "session");
  if (!useStore(device, "capturing") || !session) return null;
  return (
    <Link className="badge tone-danger" to={`/sessions/${session.session_id}`}>
      <Video /> Camera on
    </Link>
  );
}
