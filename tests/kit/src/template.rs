//! A migrated, empty database that stacks copy. Making one costs more than most tests do.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tokio::sync::OnceCell;

use crate::process::Process;

const PREFIX: &str = "stack-template-";

pub async fn copy_to(binary: &Path, data_dir: &Path) {
    static TEMPLATE: OnceCell<PathBuf> = OnceCell::const_new();
    let template = TEMPLATE.get_or_init(|| find_or_make(binary)).await;
    let copied = Command::new("cp").arg("--archive").arg(template).arg(data_dir).status();
    assert!(copied.is_ok_and(|status| status.success()), "cannot copy {}", template.display());
}

/// It lies beside the binary, and is good for as long as that is the same.
async fn find_or_make(binary: &Path) -> PathBuf {
    let built = binary.metadata().and_then(|it| it.modified()).expect("cannot find the binary");
    let folder = binary.parent().expect("the binary is in no folder");
    let template = folder.join(format!(
        "{PREFIX}{}",
        built.duration_since(std::time::UNIX_EPOCH).unwrap_or_default().as_millis()
    ));
    if template.exists() {
        return template;
    }
    let older = std::fs::read_dir(folder).into_iter().flatten().flatten();
    older
        .filter(|it| it.file_name().to_string_lossy().starts_with(PREFIX))
        .for_each(|it| drop(std::fs::remove_dir_all(it.path())));

    let draft = tempfile::tempdir_in(folder).expect("cannot make a folder beside the binary");
    let data_dir = draft.path().join("data");
    let env =
        [("STOA_DATA_DIR", data_dir.to_string_lossy().into_owned()), ("STOA_LISTEN", "127.0.0.1:0".into())];
    let env = BTreeMap::from(env.map(|(name, value)| (name.to_owned(), value)));
    let up = Process::spawn(binary, &["up", "--no-worker"], &env, draft.path().join("log"));
    up.wait_for_record("api ready").await;
    assert!(up.terminate().await.success(), "the template's server did not stop cleanly");

    // Copies run side by side, so each must find ports of its own.
    let saved = data_dir.join("up.json");
    let mut settings: Value =
        serde_json::from_slice(&std::fs::read(&saved).expect("no up.json")).expect("up.json is not JSON");
    (settings["postgres"]["port"], settings["redis"]["port"]) = (Value::Null, Value::Null);
    std::fs::write(&saved, settings.to_string()).expect("cannot write up.json");
    std::fs::remove_file(data_dir.join("stoa.env")).expect("no stoa.env");
    // This fails if another process has been quicker.
    let _ = std::fs::rename(data_dir, &template);
    template
}
