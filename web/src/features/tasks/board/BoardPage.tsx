import { useQuery } from "@tanstack/react-query";
import { ChevronDown, Plus } from "lucide-react";
import { use } from "react";
import { ProjectFilter } from "@/features/projects/ProjectFilter";
import { canWriteIn, useProject } from "@/features/projects/useProject";
import { usersQuery } from "@/features/users/queries";
import { useMe } from "@/features/users/useMe";
import { useIsPhone } from "@/lib/media";
import { useDocumentTitle } from "@/lib/useDocumentTitle";
import { Page } from "@/shell";
import { Notices } from "@/shell/Page";
import { Button, FilterChip, Picker } from "@/ui";
import { showNewTask } from "../NewTaskDialog";
import { useBoardAddress } from "./address";
import styles from "./Board.module.css";
import { ChatOverBoard } from "./ChatOverBoard";
import { Columns } from "./Columns";

export default function BoardPage() {
  const { filter, open, hrefWith, change } = useBoardAddress();
  const { project_id, owner_id } = filter;
  const project = useProject(project_id);
  const isPhone = useIsPhone();
  const notices = use(Notices);
  const canAdd = !project_id || canWriteIn(project);
  // On a phone the new card might be in a column that is not shown.
  const add = () => showNewTask(({ status }) => isPhone && change({ column: status }, { replace: true }));
  const emptyAction =
    project_id || owner_id ? (
      <Button onClick={() => change({ project: undefined, owner: undefined })}>Clear filters</Button>
    ) : (
      <Button onClick={add}>Add a task</Button>
    );
  return (
    <div className={styles.stack}>
      {/* It stays drawn under a chat, and so keeps its scroll positions. */}
      <div inert={Boolean(open)} aria-hidden={Boolean(open)} className={styles.under}>
        <Notices value={open ? null : notices}>
          <Page
            title="Board"
            layout="fill"
            actions={
              canAdd && (
                <Button variant="primary" icon={Plus} className={styles.add} onClick={add}>
                  New task
                </Button>
              )
            }
          >
            <div className={styles.filters}>
              <ProjectFilter
                all="All projects"
                value={project_id}
                onChange={(id) => change({ project: id })}
              />
              <OwnerFilter value={owner_id} onChange={(id) => change({ owner: id })} />
            </div>
            <Columns key={`${project_id} ${owner_id}`} emptyAction={emptyAction} />
          </Page>
        </Notices>
      </div>
      {open ? <ChatOverBoard id={open} boardHref={hrefWith({})} /> : <Title />}
    </div>
  );
}

/** A chat that closes takes the tab's title with it. */
function Title() {
  useDocumentTitle("Board");
  return null;
}

function OwnerFilter({ value, onChange }: { value: string | undefined; onChange(id: string): void }) {
  const me = useMe();
  const others = useQuery(usersQuery).data?.filter(({ id }) => id !== me.id) ?? [];
  const people = [
    { value: me.id, label: "Mine" },
    ...others.map(({ id, name }) => ({ value: id, label: name })),
  ];
  return (
    <Picker
      label="Filter by owner"
      searchLabel="Search people"
      trigger={
        <FilterChip pressed={Boolean(value)} leading={<ChevronDown />}>
          {people.find((person) => person.value === value)?.label ?? "Owner"}
        </FilterChip>
      }
      options={[{ value: "", label: "Anyone’s" }, ...people]}
      value={value ?? ""}
      onChange={onChange}
    />
  );
}
