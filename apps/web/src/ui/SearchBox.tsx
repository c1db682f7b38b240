import { Search } from "lucide-react";
import type { ReactNode } from "react";

export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  return (
    <label className="search">
      <Search aria-hidden />
      <input
        type="search"
        placeholder={label}
        aria-label={label}
        maxLength={200}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}
