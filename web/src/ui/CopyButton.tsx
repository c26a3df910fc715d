import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { copyText } from "@/lib/clipboard";
import { Button, type ButtonProps, IconButton } from "./Button";
import { toast } from "./toast";

const CONFIRM_MS = 1500;

interface CopyButtonProps extends Pick<ButtonProps, "variant" | "size" | "className"> {
  text: string;
  label?: string;
  showLabel?: boolean;
}

export function CopyButton({ text, label = "Copy", showLabel, ...look }: CopyButtonProps) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  async function onClick() {
    if (await copyText(text)) setCopied(true);
    else toast("The browser refused to copy. Select the text and copy it yourself.");
  }

  const shared = { ...look, icon: copied ? Check : Copy, onClick };
  const name = copied ? "Copied" : label;
  return showLabel ? <Button {...shared}>{name}</Button> : <IconButton {...shared} label={name} />;
}
