//! Writes and unpacks archives. A name that ends in `.zip` is a zip file, and any other a gzipped tar.

use std::fs::{self, File};
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::files;

/// Packs a folder under its own name: `stage/addons` gives entries that start with `addons/`.
pub fn pack(folder: &Path, archive: &Path) -> Result<()> {
    fs::create_dir_all(archive.parent().context("the archive has no folder")?)?;
    let write = if is_zip(archive) { write_zip } else { write_tar };
    write(folder, File::create(archive)?)
        .with_context(|| format!("cannot write {}", archive.display()))
}

pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let read = || -> Result<()> {
        let file = File::open(archive)?;
        if is_zip(archive) {
            return Ok(ZipArchive::new(file)?.extract(folder)?);
        }
        Ok(tar::Archive::new(GzDecoder::new(file)).unpack(folder)?)
    };
    read().with_context(|| format!("cannot unpack {}", archive.display()))
}

fn is_zip(archive: &Path) -> bool {
    files::has_extension(archive, &["zip"])
}

fn write_zip(folder: &Path, archive: File) -> Result<()> {
    let mut zip = ZipWriter::new(archive);
    for file in files::under(folder)? {
        let (name, header) = describe(folder, &file)?;
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(header.mode()?))?;
        std::io::copy(&mut File::open(file)?, &mut zip)?;
    }
    Ok(zip.finish().map(drop)?)
}

fn write_tar(folder: &Path, archive: File) -> Result<()> {
    let mut tar = tar::Builder::new(GzEncoder::new(archive, Compression::default()));
    for file in files::under(folder)? {
        let (name, mut header) = describe(folder, &file)?;
        tar.append_data(&mut header, name, File::open(file)?)?;
    }
    Ok(tar.into_inner()?.finish().map(drop)?)
}

/// A file's name in the archive, and its size, date and mode. It says nothing of who packed it.
fn describe(folder: &Path, file: &Path) -> Result<(String, tar::Header)> {
    let name = file.strip_prefix(folder.parent().context("the folder has no name")?)?;
    let (metadata, mut header) = (file.metadata()?, tar::Header::new_ustar());
    header.set_metadata_in_mode(&metadata, tar::HeaderMode::Deterministic);
    // With a fixed date, `make` would not see that a newer package's headers have changed.
    header.set_mtime(metadata.modified()?.duration_since(UNIX_EPOCH)?.as_secs());
    Ok((name.to_string_lossy().replace('\\', "/"), header))
}
