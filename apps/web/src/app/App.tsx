import { QueryClientProvider } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense } from "react";
import { Route, Routes } from "react-router";
import { MyAttributes } from "../attributes/MyAttributes.tsx";
import { FirstVisit } from "../enrolment/FirstVisit.tsx";
import { Join } from "../enrolment/Join.tsx";
import { LinkThisDevice } from "../enrolment/LinkThisDevice.tsx";
import { SignIn } from "../enrolment/SignIn.tsx";
import { FileScreen } from "../files/FileScreen.tsx";
import { Files } from "../files/Files.tsx";
import { OpenSealed } from "../files/OpenSealed.tsx";
import { NoticeList } from "../ui/NoticeList.tsx";
import { Failed, Loading } from "../ui/states.tsx";
import { useProfileQuery } from "./queries.ts";
import { Shell } from "./Shell.tsx";
import { type Session, SessionContext } from "./session.ts";
import "../styles/index.css";

const Admin = lazy(async () => ({ default: (await import("../admin/Admin.tsx")).Admin }));

function Screens(): ReactNode {
  const { data: profile, error, refetch } = useProfileQuery();
  if (error) return <Failed title="Polyseal cannot read this browser's keys" error={error} retry={refetch} />;
  if (!profile) return <Loading>Starting…</Loading>;
  return (
    <Routes>
      <Route path="/join" element={<Join />} />
      <Route path="/link" element={<LinkThisDevice />} />
      <Route path="/sign-in" element={<SignIn />} />
      {profile.id === null ? (
        <Route path="*" element={<FirstVisit />} />
      ) : (
        <Route element={<Shell />}>
          <Route path="/" element={<Files place="mine" key="mine" />} />
          <Route path="/shared" element={<Files place="shared" key="shared" />} />
          <Route path="/folder/:id" element={<Files place="folder" key="folder" />} />
          <Route path="/file/:id" element={<FileScreen />} />
          <Route path="/open" element={<OpenSealed />} />
          <Route path="/attributes" element={<MyAttributes />} />
          <Route
            path="/admin/:organisation/:section"
            element={
              <Suspense fallback={<Loading>Loading…</Loading>}>
                <Admin />
              </Suspense>
            }
          />
        </Route>
      )}
    </Routes>
  );
}

export function App({ session }: { session: Session }): ReactNode {
  return (
    <SessionContext value={session}>
      <QueryClientProvider client={session.queries}>
        <Screens />
        <NoticeList />
      </QueryClientProvider>
    </SessionContext>
  );
}
