import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useChat, useName } from "@/features/chat/context";
import { useProject } from "@/features/projects/useProject";
import { sessionQuery } from "@/features/sessions/queries";
import { usersQuery } from "@/features/users/queries";
import { cx } from "@/lib/cx";
import { attempt } from "@/shell";
import { Avatar, confirm, IconButton, Time } from "@/ui";
import styles from "./Comments.module.css";
import { splitAtMentions } from "./mentions";
import { type Comment, deleteComment } from "./queries";

export default function CommentRow({ comment }: { comment: Comment }) {
  const { chat, me, canWrite, focusComposer } = useChat();
  const name = useName(comment.author_id);
  const project = useProject(useQuery(sessionQuery(chat.id)).data?.project_id);
  const users = useQuery({ ...usersQuery, enabled: comment.mentions.length > 0 }).data ?? [];
  const named = users.filter(({ id }) => comment.mentions.includes(id));
  const canDelete = canWrite && (comment.author_id === me.id || project?.role === "owner");

  async function remove() {
    const message = "It is removed for everyone. This cannot be undone.";
    if (!(await confirm({ title: "Delete this comment?", message, action: "Delete comment", danger: true })))
      return;
    await attempt("The comment was not deleted.", () =>
      deleteComment(chat.id, comment.id).then(focusComposer),
    );
  }

  return (
    <article aria-label={`Comment from ${name}`} className={styles.comment}>
      <Avatar name={name} />
      <p className={styles.byline}>
        <b className="truncate">{name}</b>{" "}
        <span>
          commented · <Time value={comment.created_at} />
        </span>
      </p>
      {canDelete && (
        <IconButton
          icon={Trash2}
          label="Delete comment"
          size="small"
          className={styles.remove}
          onClick={remove}
        />
      )}
      <p dir="auto" className={styles.text}>
        {splitAtMentions(comment.text, named).map((piece, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a comment's text never changes
          <span key={index} className={cx(index % 2 === 1 && styles.mention)}>
            {piece}
          </span>
        ))}
      </p>
    </article>
  );
}
