import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link, NavLink, Outlet, ScrollRestoration, useLocation, useSearchParams } from "react-router";
import { hasStatus } from "../api/client";
import { serverQuery } from "../api/server";
import { CameraSign } from "../device/CameraSign";
import { Badge, Loading, Notice, Piece } from "../ui";
import { Locked, Unreachable } from "./Problems";
import type { Section } from "./section";
import { ThemeButton } from "./theme";

type Nav = NonNullable<Section["nav"]>[];

export function Shell({ nav }: { nav: Nav }) {
  const { server, failure } = useServerHeartbeat();
  useTokenRemoved();
  if (hasStatus(failure, 401, 403)) return <Locked limited={hasStatus(failure, 403)} />;
  if (!server) return failure ? <Unreachable error={failure} /> : <Loading />;
  return (
    <>
      <a className="button skip-link" href="#content">
        Skip to the content
      </a>
      <TopBar nav={nav} readOnly={server.role !== "researcher"} />
      <main id="content" className="content stack" tabIndex={-1}>
        {failure && (
          <Notice tone="danger" title="Disconnected from the server">
            This page shows what it last knew, and carries on by itself once PuzzleMate is back.
          </Notice>
        )}
        <Outlet />
      </main>
      <footer className="content small muted">PuzzleMate {server.version}</footer>
      <ScrollRestoration />
    </>
  );
}

function TopBar({ nav, readOnly }: { nav: Nav; readOnly: boolean }) {
  const { pathname } = useLocation();
  return (
    <header className="top-bar">
      <div className="content">
        <Link to="/" className="brand">
          <Piece />
          PuzzleMate
        </Link>
        <nav aria-label="Main">
          {nav.map(({ to, label, icon: Icon, alsoUnder }) => (
            <NavLink key={to} to={to} className={alsoUnder && pathname.startsWith(alsoUnder) ? "active" : undefined}>
              <Icon className="wide-only" />
              {label}
            </NavLink>
          ))}
        </nav>
        <div className="row">
          {readOnly && <Badge tone="info">Read-only</Badge>}
          <CameraSign />
          <ThemeButton />
        </div>
      </div>
    </header>
  );
}

function useServerHeartbeat() {
  const client = useQueryClient();
  const { data, error, isSuccess } = useQuery(serverQuery);
  // A query without data forgets its error at each new try, which would make the page flicker.
  const [failure, setFailure] = useState<Error | null>(null);
  if ((error ?? isSuccess) && error !== failure) setFailure(error);

  const isDown = failure !== null;
  useEffect(() => {
    if (isDown) return () => void client.invalidateQueries();
  }, [isDown, client]);
  return { server: data, failure };
}

/** The server has turned it into a cookie. Left in the address bar, it would end up in screenshots and bookmarks. */
function useTokenRemoved() {
  const [parameters, setParameters] = useSearchParams();
  useEffect(() => {
    if (!parameters.has("token")) return;
    setParameters(
      [...parameters].filter(([name]) => name !== "token"),
      { replace: true },
    );
  }, [parameters, setParameters]);
}
