import { BadgeCheck, FileKey, HardDrive, Settings2, Users } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, NavLink, Outlet, useMatch } from "react-router";
import { Attention } from "../devices/Attention.tsx";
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
  const { id, home, organisations } = useProfile();
  const managed = organisations.filter(({ admin }) => admin);
  const current = useMatch("/admin/:organisation/*")?.params.organisation;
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
          {managed.map(({ name }) => (
            <Link
              key={name}
              to={`/admin/${name}/people`}
              className={name === current ? "active" : undefined}
              aria-current={name === current ? "page" : undefined}
            >
              <Settings2 aria-hidden /> {managed.length > 1 ? `Admin: ${name}` : "Admin"}
            </Link>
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
        <Attention />
        <Outlet />
      </main>
      <Tray />
    </div>
  );
}
