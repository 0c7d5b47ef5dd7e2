//! One file as git sees it: its bytes, and whether it is a program or a link.

use crate::files::paths::parent;
use crate::files::{FOLDER_BYTES, FileType, Tree, is_absent, path_text, platform, sha256, write};
use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::io::Write;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    File,
    Executable,
    Link,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub form: Form,
    /// For a link, its target.
    #[serde(serialize_with = "to_hex", deserialize_with = "from_hex")]
    pub bytes: Vec<u8>,
}

fn to_hex<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&hex::encode(bytes))
}

fn from_hex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    hex::decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

/// Whether the nearest folder above `path` that exists is reached without a link.
fn is_in_a_real_folder(path: &Path) -> bool {
    let disk = Tree::disk();
    let nearest = path.ancestors().skip(1).find(|folder| disk.is_taken(folder));
    nearest.is_some_and(|folder| disk.real(folder).is_ok_and(|real| real == folder))
}

impl Content {
    /// `None` where git would see no file: nothing, a folder, or something behind a link.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let disk = Tree::disk();
        if !is_in_a_real_folder(path) {
            return Ok(None);
        }
        if let Some(target) = disk.link_target(path) {
            let bytes = target.into_os_string().into_encoded_bytes();
            return Ok(Some(Self { form: Form::Link, bytes }));
        }
        let stat = match disk.stat(path) {
            Err(error) if is_absent(&error) => return Ok(None),
            Ok(stat) if stat.file_type == FileType::Folder => return Ok(None),
            stat => stat,
        };
        let read = stat.and_then(|stat| Ok((stat, disk.read(path, FOLDER_BYTES)?)));
        let (stat, bytes) = read.with_context(|| format!("cannot read {}", path_text(path)))?;
        Ok(Some(Self { form: if stat.executable { Form::Executable } else { Form::File }, bytes }))
    }

    pub fn fingerprint(&self) -> String {
        format!("{:?} {}", self.form, sha256(&self.bytes))
    }

    /// Never replaces a file. It is first written whole in `staging`, a folder above it.
    pub fn create(&self, path: &Path, staging: &Path) -> Result<()> {
        let create = || {
            ensure!(is_in_a_real_folder(path), "its folder is a link");
            std::fs::create_dir_all(parent(path))?;
            if self.form == Form::Link {
                return Ok(platform::create_link(&self.bytes.to_path_lossy(), path)?);
            }
            let mode = if self.form == Form::Executable { 0o777 } else { 0o666 };
            let mut staged = write::stage_with_mode(staging, mode)?;
            staged.write_all(&self.bytes)?;
            staged.as_file().sync_all()?;
            staged.persist_noclobber(path).map_err(|failure| failure.error)?;
            Ok(())
        };
        create().with_context(|| format!("cannot write {}", path_text(path)))
    }
}

/// Removes a file, and the folders up to and including `top` that this leaves empty.
pub fn remove(file: &Path, top: &Path) -> Result<()> {
    std::fs::remove_file(file).with_context(|| format!("cannot remove {}", path_text(file)))?;
    remove_empty_folders(file, top);
    Ok(())
}

pub fn remove_empty_folders(file: &Path, top: &Path) {
    let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    _ = folders.try_for_each(std::fs::remove_dir);
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    let rename = || {
        ensure!(
            is_in_a_real_folder(from) && is_in_a_real_folder(to),
            "its folder has become a link"
        );
        std::fs::create_dir_all(parent(to))?;
        Ok(platform::rename_without_replacing(from, to)?)
    };
    rename().with_context(|| format!("cannot rename {}", path_text(from)))
}
