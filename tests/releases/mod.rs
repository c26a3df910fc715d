//! What a release promised still holds. Each has a folder in `fixtures/releases`, which is never changed.

mod data;
mod everything;
mod interfaces;

use std::path::{Path, PathBuf};

use stoa_testkit::promises::releases;

use crate::support::*;

/// Those that are pinned as they are.
const CONTRACTS: [&str; 2] = ["openapi/openapi.json", "helm/stoa/values.schema.json"];

fn in_the_project(path: &str) -> PathBuf {
    Path::new(&in_tests("..")).join(path)
}

#[tokio::test]
async fn what_each_release_stored_opens_whole() {
    assert!(!releases().is_empty());
    for release in releases() {
        data::check(&release).await;
    }
}

/// With `STOA_PIN_RELEASE`, which `scripts/pin-release` sets, the fixture is kept.
#[tokio::test]
#[ignore = "it is needed only for a release"]
async fn this_release_can_be_pinned() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("STOA_PIN_RELEASE").map_or(scratch.path().to_owned(), PathBuf::from);
    for contract in CONTRACTS.map(in_the_project) {
        let compact = stoa_testkit::promises::without_prose(stoa_testkit::promises::read_json(&contract));
        std::fs::write(folder.join(contract.file_name().unwrap()), format!("{compact}\n")).unwrap();
    }
    data::pin(&folder).await;
    data::check(&folder).await;
}
