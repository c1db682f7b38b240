import { displayText } from "@polyseal/client";
import type { Attribute, Catalogues } from "@polyseal/policy";
import { Plus, Search } from "lucide-react";
import type { ReactNode } from "react";
import {
  Autocomplete,
  Button,
  Header,
  Input,
  Menu,
  MenuItem,
  MenuSection,
  MenuTrigger,
  Popover,
  SearchField,
  Text,
  useFilter,
} from "react-aria-components";
import { type DraftCondition, newCondition } from "./draft.ts";

const BUILT_INS = {
  member: { label: "Any member", description: "Everyone in the organisation" },
  person: { label: "One person", description: "By e-mail address" },
};

export function AttributePicker({
  catalogues,
  onPick,
}: {
  catalogues: Catalogues;
  onPick: (condition: DraftCondition) => void;
}): ReactNode {
  const { contains } = useFilter({ sensitivity: "base" });
  const item = (authority: string, attribute: Attribute | keyof typeof BUILT_INS): ReactNode => {
    const { label, description } =
      typeof attribute === "string"
        ? BUILT_INS[attribute]
        : { label: attribute.name, description: displayText(attribute.description) };
    const id = `${authority} ${typeof attribute === "string" ? attribute : attribute.name}`;
    return (
      <MenuItem
        key={id}
        id={id}
        className="menu-item"
        textValue={`${label} ${authority} ${description}`}
        onAction={() => onPick(newCondition(authority, attribute))}
      >
        <Text slot="label">{label}</Text>
        {description && <Text slot="description">{description}</Text>}
      </MenuItem>
    );
  };
  return (
    <MenuTrigger>
      <Button className="button small">
        <Plus aria-hidden /> Add attribute
      </Button>
      <Popover className="popover" placement="bottom start" aria-label="Attributes">
        <Autocomplete filter={contains}>
          <SearchField className="search" aria-label="Search attributes" autoFocus>
            <Search aria-hidden />
            <Input placeholder="Search attributes" />
          </SearchField>
          <Menu
            className="menu"
            renderEmptyState={() => <p className="aside">No organisation has such an attribute.</p>}
          >
            {[...catalogues].map(([authority, catalogue]) => (
              <MenuSection key={authority} id={authority}>
                <Header>{authority}</Header>
                {catalogue.map((attribute) => item(authority, attribute))}
                {item(authority, "member")}
                {item(authority, "person")}
              </MenuSection>
            ))}
          </Menu>
        </Autocomplete>
      </Popover>
    </MenuTrigger>
  );
}
