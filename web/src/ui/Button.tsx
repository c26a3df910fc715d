import type { LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent } from "react";
import { Link } from "wouter";
import { cx } from "@/lib/cx";
import styles from "./Button.module.css";
import { Spinner } from "./Loading";
import { Tooltip } from "./Tooltip";

interface Look {
  /** One `primary` for each region of the screen. */
  variant?: "primary" | "secondary" | "ghost" | "danger";
  size?: "normal" | "small";
  icon?: LucideIcon;
  className?: string;
}

function classOf({ variant = "secondary", size, className }: Look): string {
  return cx(styles.button, styles[variant], size === "small" && styles.small, className);
}

export interface ButtonProps extends Look, ComponentProps<"button"> {
  /** Shows a spinner and ignores presses. Unlike `disabled`, it keeps the focus. */
  busy?: boolean;
}

const ignore = (event: MouseEvent) => event.preventDefault();

export function Button({
  variant,
  size,
  className,
  icon: Icon,
  busy,
  onClick,
  children,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      className={classOf({ variant, size, className })}
      aria-disabled={busy || undefined}
      onClick={busy ? ignore : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, "children"> {
  icon: LucideIcon;
  /** Its name for screen readers, and its tooltip. */
  label: string;
  shortcut?: string;
}

export function IconButton({ label, shortcut, variant = "ghost", className, ...rest }: IconButtonProps) {
  return (
    <Tooltip label={label} shortcut={shortcut}>
      <Button aria-label={label} variant={variant} className={cx(styles.square, className)} {...rest} />
    </Tooltip>
  );
}

interface ButtonLinkProps extends Look, Omit<ComponentProps<"a">, "href"> {
  /** A route of the app; with `download`, any address. */
  href: string;
}

export function ButtonLink({ variant, size, className, icon: Icon, children, ...rest }: ButtonLinkProps) {
  const Anchor = rest.download === undefined ? Link : "a";
  return (
    <Anchor className={classOf({ variant, size, className })} {...rest}>
      {Icon && <Icon />}
      {children}
    </Anchor>
  );
}

type IconLinkProps = Omit<ButtonLinkProps, "children"> & { icon: LucideIcon; label: string };

export function IconLink({ label, variant = "ghost", className, ...rest }: IconLinkProps) {
  return (
    <Tooltip label={label}>
      <ButtonLink aria-label={label} variant={variant} className={cx(styles.square, className)} {...rest} />
    </Tooltip>
  );
}
