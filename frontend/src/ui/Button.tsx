import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link, type LinkProps } from "react-router";

interface Look {
  variant?: "primary" | "quiet" | "danger";
  large?: boolean;
  icon?: LucideIcon;
}

function classes(variant: Look["variant"], large: Look["large"]) {
  return ["button", variant, large && "large"].filter(Boolean).join(" ");
}

interface ButtonProps extends Look, Omit<ComponentProps<"button">, "className"> {
  busy?: boolean;
  /** Only shown; `useShortcuts` binds it. */
  shortcut?: string;
}

export function Button({ variant, large, icon: Icon, busy, shortcut, disabled, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={classes(variant, large)}
      disabled={disabled || busy}
      aria-keyshortcuts={shortcut}
      title={rest["aria-label"]}
      {...rest}
    >
      {busy ? <LoaderCircle className="spinner" /> : Icon && <Icon />}
      {children}
      {shortcut && <kbd aria-hidden>{shortcut}</kbd>}
    </button>
  );
}

/** Give `reloadDocument` for an address that the server answers itself, such as a download. */
export function ButtonLink({ variant, large, icon: Icon, children, ...rest }: Look & Omit<LinkProps, "className">) {
  return (
    <Link className={classes(variant, large)} title={rest["aria-label"]} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
