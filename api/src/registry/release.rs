//! One version of one owner's skill: finding it, its verdict, and its files as the registry lists them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stoa_core::paths;
use stoa_core::skills::{Files, MAX_FILES, MAX_SKILL_BYTES};
use stoa_plugins::archive::{self, MAX_ARCHIVE_BYTES};
use stoa_plugins::sha256_hex;
use utoipa::ToSchema;

use super::client::{self, Registry, failure};
use crate::plans::{off_thread, refusal};
use crate::problem::{Problem, Result};

/// The worst is last. `unscanned` is a version of which the registry says nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScanVerdict {
    Clean,
    Unscanned,
    Suspicious,
    Pending,
    Malicious,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct RegistryFile {
    pub path: String,
    #[serde(default, alias = "size")]
    bytes: u64,
    sha256: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = RegistryRelease)]
pub struct Release {
    /// The present one, if the skill has been renamed.
    pub slug: String,
    pub owner: String,
    pub version: String,
    pub name: String,
    pub summary: String,
    pub verdict: ScanVerdict,
    pub files: Vec<RegistryFile>,
    /// Its page in the registry.
    pub url: String,
}

impl Registry<'_> {
    /// Without a version it is the latest. `slug` may be `owner/slug`.
    pub async fn release(&self, slug: &str, owner: Option<&str>, version: Option<&str>) -> Result<Release> {
        let (owner, slug) = slug.rsplit_once('/').map_or((owner, slug), |(owner, slug)| (Some(owner), slug));
        let (slug, version) = (slug.trim().to_lowercase(), version.map(str::trim));
        if [Some(&*slug), version].into_iter().flatten().any(|part| part.trim_matches('.').is_empty()) {
            return Err(Problem::not_found("skill or version in the registry"));
        }
        let detail = self.detail(&slug, owner.map(|it| it.trim().trim_start_matches('@'))).await?;
        let text = |pointer: &str| detail.pointer(pointer).and_then(Value::as_str);
        let lacks = |what| failure(format!("does not say {what}"));
        let slug = text("/skill/slug").unwrap_or(&slug);
        let owner = text("/owner/handle").ok_or_else(|| lacks("whose skill this is"))?;
        let version =
            version.or(text("/latestVersion/version")).ok_or_else(|| lacks("which version is its latest"))?;

        let (of_owner, of_version) = (("ownerHandle", Some(owner)), ("version", Some(version)));
        let (listed, scan) = tokio::try_join!(
            self.json::<Value>(self.api(&["skills", slug, "versions", version], &[of_owner])?),
            self.json::<Value>(self.api(&["skills", slug, "scan"], &[of_owner, of_version])?),
        )?;
        let files =
            Option::deserialize(&listed["version"]["files"]).map_err(|_| lacks("which files it has"))?;
        Ok(Release {
            name: text("/skill/displayName").unwrap_or(slug).into(),
            summary: text("/skill/summary").unwrap_or_default().into(),
            verdict: verdict(
                [&scan["security"], &listed["version"]["security"]],
                [&scan["moderation"], &detail["moderation"]],
            ),
            files: files.unwrap_or_default(),
            url: self.url(&[owner, slug], &[])?.into(),
            slug: slug.into(),
            owner: owner.into(),
            version: version.into(),
        })
    }

    pub async fn detail(&self, slug: &str, owner: Option<&str>) -> Result<Value> {
        self.json(self.api(&["skills", slug], &[("ownerHandle", owner)])?).await
    }

    /// A verdict may change after a version was installed.
    pub async fn condemns(
        &self,
        detail: &Value,
        slug: &str,
        owner: Option<&str>,
        version: Option<&str>,
    ) -> Result<bool> {
        let parameters = [("ownerHandle", owner), ("version", version)];
        let scan: Value = self.json(self.api(&["skills", slug, "scan"], &parameters)?).await?;
        let found = verdict([&scan["security"], &Value::Null], [&scan["moderation"], &detail["moderation"]]);
        Ok(found == ScanVerdict::Malicious)
    }

    /// Every file that is listed, each with its checksum, and no other.
    pub async fn download(&self, release: &Release) -> Result<Files> {
        let checksums = release.checksums()?;
        let parameters = [
            ("slug", Some(&*release.slug)),
            ("ownerHandle", Some(&release.owner)),
            ("version", Some(&release.version)),
        ];
        let mut fetched =
            self.fetch(self.api(&["download"], &parameters)?, MAX_ARCHIVE_BYTES as usize).await?;
        let mut in_repository = None;
        if fetched.content_type.contains("json") {
            let source: Value = client::parse(&fetched.bytes)?;
            let url = source["archiveUrl"].as_str().and_then(|url| url.parse().ok());
            let url = url.ok_or_else(|| failure("keeps this skill elsewhere, and does not say where"))?;
            fetched = self.fetch(url, MAX_ARCHIVE_BYTES as usize).await.map_err(|problem| {
                failure(format!(
                    "keeps this skill on GitHub, and getting it from there failed: {}",
                    problem.detail
                ))
            })?;
            in_repository =
                Some(paths::inside(source["path"].as_str().unwrap_or_default()).map_err(refusal)?);
        }
        off_thread(move || {
            let files = archive::unzip(&fetched.bytes, |path| {
                // GitHub wraps a repository in one folder.
                let path = match in_repository.as_deref() {
                    None => path,
                    Some("") => path.split_once('/')?.1,
                    Some(folder) => path.split_once('/')?.1.strip_prefix(folder)?.strip_prefix('/')?,
                };
                checksums.contains_key(path).then(|| path.to_owned())
            })?;
            for (path, checksum) in &checksums {
                let content =
                    files.get(path).ok_or(format!("The download lacks {path}. Nothing was installed."))?;
                if !sha256_hex(content).eq_ignore_ascii_case(checksum) {
                    return Err(format!(
                        "{path} does not match the registry's checksum. Nothing was installed."
                    ));
                }
            }
            Ok(files)
        })
        .await
    }
}

impl Release {
    fn checksums(&self) -> Result<BTreeMap<String, String>> {
        let bytes = self.files.iter().fold(0u64, |sum, file| sum.saturating_add(file.bytes));
        if self.files.len() as i64 > MAX_FILES || bytes > MAX_SKILL_BYTES as u64 {
            return Err(stoa_store::Error::SkillTooLarge.into());
        }
        if self.files.is_empty() || self.files.iter().any(|file| file.sha256.is_none()) {
            return Err(refusal(
                "The registry has no checksums for this skill, as happens with those kept on GitHub. \
                 Download it, read it, and import it as a file.",
            ));
        }
        let entry =
            |file: &RegistryFile| Ok((paths::inside(&file.path)?, file.sha256.clone().unwrap_or_default()));
        self.files.iter().map(entry).collect::<Result<_, String>>().map_err(refusal)
    }
}

/// The worst that any part of the registry says.
fn verdict(scans: [&Value; 2], moderations: [&Value; 2]) -> ScanVerdict {
    let named = |value: &Value| ScanVerdict::deserialize(value).ok();
    let of_scans = scans.into_iter().filter_map(|scan| match named(scan.get("status").unwrap_or(scan)) {
        Some(ScanVerdict::Clean) if scan["hasScanResult"] == false => None,
        verdict => verdict,
    });
    let flags = moderations.into_iter().flat_map(|moderation| {
        let flag = |name: &str, verdict| (moderation[name] == true).then_some(verdict);
        [
            named(&moderation["verdict"]),
            flag("isSuspicious", ScanVerdict::Suspicious),
            flag("isMalwareBlocked", ScanVerdict::Malicious),
        ]
    });
    flags.flatten().fold(of_scans.max().unwrap_or(ScanVerdict::Unscanned), ScanVerdict::max)
}
