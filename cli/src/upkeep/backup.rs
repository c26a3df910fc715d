//! `stoa backup` and `stoa restore`.

use std::fs::{self, File};
use std::io::{IsTerminal, Read, Seek, stdin, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use stoa_store::database::Database;
use stoa_store::upkeep;
use stoa_store::volume::{Volume, blocking};
use tokio::process::Command;
use url::Url;

use super::archive::{self, Manifest};
use crate::client::output;
use crate::settings::{self, Stores};
use crate::up;

/// The database goes first, so that every file that it names is there when the volume is read.
pub async fn back_up(file: PathBuf) -> Result<()> {
    let is_piped = file == Path::new("-");
    ensure!(
        !is_piped || !stdout().is_terminal(),
        "a backup is not for a terminal. Name a file, or redirect it"
    );
    let stores = super::stores()?;
    let database =
        Database::connect(&stores.database_url, 1).await.context("STOA_DATABASE_URL: cannot connect")?;
    let manifest = Manifest {
        format: archive::FORMAT,
        release: env!("CARGO_PKG_VERSION").into(),
        schema: Database::newest_migration(),
        key_id: upkeep::condition(&database)
            .await?
            .key_id
            .context("this database has never been used by Stoa")?,
        made_at: chrono::Utc::now(),
    };
    ensure!(
        stores.data_dir.join("workspaces").is_dir(),
        "STOA_DATA_DIR: {} is not Stoa's volume",
        stores.data_dir.display()
    );
    // It gets its name only when it is whole, so that a failed backup never takes a good one's place.
    let folder = std::path::absolute(&file)?.with_file_name("");
    let draft = (!is_piped).then(|| tempfile::NamedTempFile::new_in(&folder)).transpose();
    let draft = draft.with_context(|| format!("cannot write in {}", folder.display()))?;

    output::note("Dumping the database");
    let mut dump = tempfile::tempfile_in(&stores.data_dir)?;
    let mut dumping = client("pg_dump", &stores.database_url)?;
    run(dumping
        .args(["--format=custom", "--compress=0", "--no-owner", "--no-privileges"])
        .stdout(dump.try_clone()?))
    .await?;
    dump.rewind()?;
    output::note("Writing it, and the volume");
    let written = blocking(move || match draft {
        None => archive::write(stdout().lock(), &manifest, dump, &stores.data_dir),
        Some(draft) => {
            let written = archive::write(draft.as_file(), &manifest, dump, &stores.data_dir)?;
            draft.as_file().sync_all()?;
            draft.persist(file)?;
            Ok(written)
        }
    })
    .await?;
    output::note(format!("Backed up {written}. The secret key is not in it, and is needed to restore it."));
    ensure!(
        written.left_out == 0,
        "the backup was made, but without the {} things named above",
        written.left_out
    );
    Ok(())
}

pub async fn restore(file: PathBuf) -> Result<()> {
    let source: Box<dyn Read + Send> = match file == Path::new("-") {
        true => Box::new(stdin()),
        false => Box::new(File::open(&file).with_context(|| format!("cannot read {}", file.display()))?),
    };
    settings::secret_key()?.context("STOA_SECRET_KEY must be the key of the Stoa that was backed up")?;
    let private = up::PrivateStores::start().await?;
    let restored = fill(&private.stores, source).await.and_then(|()| private.keep_key());
    private.stop().await;
    restored
}

/// Nothing is put in place until the whole backup has been read and its checksum holds.
async fn fill(stores: &Stores, source: Box<dyn Read + Send>) -> Result<()> {
    let database =
        Database::connect(&stores.database_url, 1).await.context("STOA_DATABASE_URL: cannot connect")?;
    ensure!(
        upkeep::condition(&database).await?.is_empty,
        "the database has tables already. Restore into a new one"
    );
    let volume = Volume::open(&stores.data_dir).context("STOA_DATA_DIR: cannot write there")?;
    let places = archive::FOLDERS.map(|name| volume.root().join(name));
    let used = places.iter().find(|place| place.read_dir().is_ok_and(|mut entries| entries.next().is_some()));
    ensure!(
        used.is_none(),
        "STOA_DATA_DIR: {} has files already. Restore into an empty volume",
        volume.root().display()
    );

    output::note("Unpacking the backup");
    let (staging, keys) = (tempfile::TempDir::with_prefix_in("restoring-", volume.root())?, stores.keys()?);
    let accept = move |it: &Manifest| {
        let is_known = it.format <= archive::FORMAT && it.schema <= Database::newest_migration();
        ensure!(
            is_known,
            "this backup is from Stoa {}. Restore it with that release or a later one",
            it.release
        );
        ensure!(
            keys.has(&it.key_id),
            "STOA_SECRET_KEY is not the key that Stoa had on {}",
            it.made_at.date_naive()
        );
        Ok(())
    };
    let into = staging.path().to_owned();
    let unpacked = blocking(move || archive::unpack(source, &into, accept)).await?;

    output::note("Filling the database");
    let mut restoring = client("pg_restore", &stores.database_url)?;
    run(restoring
        .args(["--single-transaction", "--no-owner", "--no-privileges"])
        .arg(staging.path().join(archive::DUMP)))
    .await?;
    for (name, place) in archive::FOLDERS.iter().zip(places) {
        let folder = staging.path().join(archive::VOLUME).join(name);
        if folder.exists() {
            fs::rename(folder, place)?;
        }
    }
    rustix::fs::syncfs(File::open(volume.root())?)?;
    database.migrate().await?;
    let cancelled = upkeep::cancel_unfinished(&database).await?;
    output::note(format!("Restored {unpacked}. {cancelled} runs that were unfinished then are cancelled."));
    Ok(())
}

/// The password goes by the environment, since anyone can read a command line.
fn client(program: &str, database_url: &str) -> Result<Command> {
    let (mut url, mut command) = (Url::parse(database_url)?, Command::new(program));
    if let Some(password) = url.password() {
        command.env("PGPASSWORD", &*percent_encoding::percent_decode_str(password).decode_utf8_lossy());
        let _ = url.set_password(None);
    }
    command.arg("--no-password").arg(format!("--dbname={url}")).kill_on_drop(true);
    Ok(command)
}

async fn run(command: &mut Command) -> Result<()> {
    let program = command.as_std().get_program().display().to_string();
    let status = command.status().await;
    let status = status.with_context(|| {
        format!("cannot start {program}. Install Postgres' client, at least as new as the server")
    })?;
    ensure!(status.success(), "{program} failed, for the reason above");
    Ok(())
}
