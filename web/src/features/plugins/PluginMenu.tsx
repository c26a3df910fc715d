import { CircleCheck, CircleOff, Download, RotateCcw, Trash2, Upload } from "lucide-react";
import { useLocation, useSearchParams } from "wouter";
import { BundleDialog } from "@/features/plans/BundleDialog";
import { showPlan } from "@/features/plans/PlanDialog";
import { showDialog } from "@/shell";
import { MenuItem } from "@/ui";
import { RowMenu } from "@/ui/forms";
import { disable, enable, installBundled, remove, restoreCatalogue, update } from "./changes";
import { PLUGINS_HREF, type Plugin } from "./queries";

export const PLUGIN_FILES = { hint: "A folder or a zip with a plugin.yaml in it.", accept: ".zip" };
const CATALOGUE_FILES = {
  hint: "A catalogue of badges as a YAML file, or a folder or a zip with a catalogue.yaml in it.",
  accept: ".yaml,.yml,.zip",
};

export function PluginMenu({ plugin: { name, status, is_bundled } }: { plugin: Plugin }) {
  const [, navigate] = useLocation();
  const isOpen = useSearchParams()[0].has("plugin");
  const hasCatalogue = name === "achievements";

  function chooseUpdate() {
    showDialog((close) => (
      <BundleDialog
        title={`Update ${name}`}
        {...(hasCatalogue ? CATALOGUE_FILES : PLUGIN_FILES)}
        change={(bundle) => update(name, bundle)}
        onClose={close}
      />
    ));
  }
  function leave() {
    if (isOpen && !is_bundled) navigate(PLUGINS_HREF, { replace: true });
  }

  if (status === "not_installed") {
    return (
      <RowMenu name={name}>
        <MenuItem icon={Download} onSelect={() => showPlan(installBundled(name))}>
          Install
        </MenuItem>
      </RowMenu>
    );
  }
  return (
    <RowMenu name={name}>
      {status === "disabled" ? (
        <MenuItem icon={CircleCheck} onSelect={() => showPlan(enable(name))}>
          Enable
        </MenuItem>
      ) : (
        <MenuItem icon={CircleOff} onSelect={() => showPlan(disable(name))}>
          Disable
        </MenuItem>
      )}
      {(hasCatalogue || !is_bundled) && (
        <MenuItem icon={Upload} onSelect={chooseUpdate}>
          {hasCatalogue ? "Update the catalogue" : "Update"}
        </MenuItem>
      )}
      {hasCatalogue && (
        <MenuItem icon={RotateCcw} onSelect={() => showPlan(restoreCatalogue(name))}>
          Restore the catalogue
        </MenuItem>
      )}
      <MenuItem icon={Trash2} danger onSelect={() => showPlan({ ...remove(name), onApplied: leave })}>
        Remove
      </MenuItem>
    </RowMenu>
  );
}
