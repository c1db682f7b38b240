import { displayText, type ListedEntry, type Unreadable } from "@polyseal/client";
import { ChevronRight, FolderOpen, FolderX, Inbox, SearchX, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useNavigate, useParams } from "react-router";
import { useListing } from "../app/queries.ts";
import { DropAnywhere, PickFiles } from "../ui/PickFiles.tsx";
import { SearchBox } from "../ui/SearchBox.tsx";
import { Callout, Empty, Failed, Loading } from "../ui/states.tsx";
import { FileTable } from "./FileTable.tsx";
import { UploadDialog } from "./UploadDialog.tsx";

type Place = "mine" | "shared" | "folder";

const fold = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** A search looks in the folders below too. */
function entriesIn(entries: ListedEntry[], place: Place, folder: string | undefined, search: string): ListedEntry[] {
  const wanted = fold(search.trim());
  return entries.filter(({ isMine, folders, name }) => {
    const isBelow = place === "folder" ? folders.some(({ id }) => id === folder) : isMine === (place === "mine");
    return isBelow && (wanted ? fold(name).includes(wanted) : folders.at(-1)?.id === folder);
  });
}

function Breadcrumbs({ folder }: { folder: ListedEntry }): ReactNode {
  return (
    <nav className="breadcrumbs" aria-label="Folders">
      <Link to={folder.isMine ? "/" : "/shared"}>{folder.isMine ? "My files" : "Shared with me"}</Link>
      {folder.folders.map(({ id, name }) => (
        <span key={id}>
          <ChevronRight aria-hidden />
          <Link to={`/folder/${id}`}>
            <bdi>{displayText(name)}</bdi>
          </Link>
        </span>
      ))}
    </nav>
  );
}

function UnreadableFiles({ items }: { items: Unreadable[] }): ReactNode {
  return (
    <Callout tone="warning">
      <details>
        <summary>
          {items.length === 1 ? "1 file" : `${items.length} files`} in storage cannot be shown on this device
        </summary>
        <ul>
          {items.map(({ id, message }) => (
            <li key={id}>
              <Link to={`/file/${id}`}>{message}</Link>
            </li>
          ))}
        </ul>
      </details>
    </Callout>
  );
}

export function Files({ place }: { place: Place }): ReactNode {
  const { id } = useParams();
  const navigate = useNavigate();
  const { data: listing, error, refetch } = useListing();
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<File[]>([]);
  const folder = listing?.entries.find((entry) => entry.id === id && entry.kind === "folder");
  const title =
    place === "mine" ? "My files" : place === "shared" ? "Shared with me" : displayText(folder?.name ?? "Folder");
  const into = folder?.isMine ? folder : undefined;

  const body = (): ReactNode => {
    if (error) return <Failed title="Your files could not be listed" error={error} retry={refetch} />;
    if (!listing) return <Loading>Opening your files…</Loading>;
    const entries = entriesIn(listing.entries, place, id, search);
    if (entries.length > 0) return <FileTable entries={entries} label={title} />;
    if (search.trim())
      return (
        <Empty icon={SearchX} title="Nothing matches">
          No name here holds “{search.trim()}”. Try fewer letters.
        </Empty>
      );
    if (place === "folder") {
      return folder ? (
        <Empty icon={FolderOpen} title="This folder is empty">
          {into ? "Drop files here to add them." : "It holds nothing that you can open."}
        </Empty>
      ) : (
        <Empty
          icon={FolderX}
          title="This folder is not among yours"
          action={
            <Link className="button" to={`/file/${id}`}>
              See why
            </Link>
          }
        >
          The link may be wrong, or you may lack an attribute that it needs.
        </Empty>
      );
    }
    return place === "mine" ? (
      <Empty
        icon={Upload}
        title="No files yet"
        action={
          <PickFiles multiple className="button" onFiles={setChosen}>
            Choose files
          </PickFiles>
        }
      >
        Drop a file anywhere on this page, and choose who can open it. It is sealed before it leaves this device.
      </Empty>
    ) : (
      <Empty
        icon={Inbox}
        title="Nothing is shared with you yet"
        action={
          <Link className="button" to="/attributes">
            See my attributes
          </Link>
        }
      >
        A file appears here as soon as your attributes meet what its sender asked for.
      </Empty>
    );
  };

  return (
    <div className="page">
      <title>{`${title} · Polyseal`}</title>
      {folder && <Breadcrumbs folder={folder} />}
      <div className="page-head">
        <h1>
          <bdi>{title}</bdi>
        </h1>
        <SearchBox label="Search by name" value={search} onChange={setSearch} />
        <PickFiles multiple onFiles={setChosen}>
          <Upload aria-hidden /> Upload
        </PickFiles>
      </div>
      {!error && listing && listing.unreadable.length > 0 && <UnreadableFiles items={listing.unreadable} />}
      {body()}
      <DropAnywhere label="Drop to seal and upload" onFiles={(files) => setChosen([...chosen, ...files])} />
      {chosen.length > 0 && (
        <UploadDialog
          files={chosen}
          folder={into}
          entries={listing?.entries ?? []}
          onClose={() => setChosen([])}
          onStarted={() => !into && place !== "mine" && navigate("/")}
        />
      )}
    </div>
  );
}
