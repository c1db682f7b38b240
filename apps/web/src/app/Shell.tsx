import { BadgeCheck, FileKey, HardDrive, Users } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { NavLink, Outlet } from "react-router";
import { noteEnrolled } from "../enrolment/memory.ts";
import { Tray } from "../transfers/Tray.tsx";
import { Brand } from "../ui/Brand.tsx";
import { useProfile } from "./queries.ts";

const PLACES = [
  { to: "/", label: "My files", Icon: HardDrive },
  { to: "/shared", label: "Shared with me", Icon: Users },
  { to: "/open", label: "Open a sealed file", Icon: FileKey },
  { to: "/attributes", label: "My attributes", Icon: BadgeCheck },
];

export function Shell(): ReactNode {
  const { id, home } = useProfile();
  useEffect(noteEnrolled, []);
  return (
    <div className="shell">
      <header className="sidebar">
        <Brand />
        <nav aria-label="Main">
          {PLACES.map(({ to, label, Icon }) => (
            <NavLink key={to} to={to} end>
              <Icon aria-hidden /> {label}
            </NavLink>
          ))}
        </nav>
        <div className="account">
          <span className="avatar" aria-hidden>
            {id?.charAt(0)}
          </span>
          <span>
            <strong title={id ?? ""}>{id}</strong>
            <small>at {home}</small>
          </span>
        </div>
      </header>
      <main>
        <Outlet />
      </main>
      <Tray />
    </div>
  );
}
