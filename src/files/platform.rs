//! Everything that differs between Linux, macOS and Windows.

#![expect(clippy::disallowed_methods, reason = "the disk's reader and the writes rest on this")]

use crate::files::FileType;
use std::ffi::{OsStr, OsString};
use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Whether file names usually ignore case here.
pub const IGNORES_CASE: bool = cfg!(any(target_os = "macos", windows));

pub const CAN_SUSPEND: bool = cfg!(unix);

/// macOS allows few watches, but each of them can cover a whole tree for free.
pub const WATCHES_WHOLE_TREES: bool = cfg!(target_os = "macos");

#[cfg_attr(windows, expect(dead_code, reason = "Windows sends none"))]
pub enum Signal {
    /// Ctrl-C or the like, which goes to every process on the terminal.
    Interrupt(i32),
    End(i32),
    Suspend,
    Resume,
}

pub const FALLBACK_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// Picks the value for the platform that this was built for.
pub const fn pick<T: Copy>(linux: T, macos: T, windows: T) -> T {
    let unix = if cfg!(target_os = "macos") { macos } else { linux };
    if cfg!(windows) { windows } else { unix }
}

/// Lower-cases a name where the file system would not tell the difference.
pub fn fold_case(name: String) -> String {
    if IGNORES_CASE { name.to_lowercase() } else { name }
}

/// A relative path with `/` between its parts, so that it means the same everywhere.
pub fn portable_text(path: &Path) -> String {
    let text = path_text(path);
    if cfg!(windows) { text.replace('\\', "/") } else { text }
}

/// Listing is most of the gate's time, and `read_dir` adds a `stat` and 32 KiB to each folder.
#[cfg(target_os = "linux")]
pub fn list_folder(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    use rustix::fs::{self, Mode, OFlags, RawDir};
    use std::os::unix::ffi::OsStrExt;
    let opened = fs::open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut buffer = [std::mem::MaybeUninit::uninit(); 16 << 10];
    let (mut reader, mut entries) = (RawDir::new(opened, &mut buffer), Vec::new());
    while let Some(entry) = reader.next().transpose()? {
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        let file_type = match entry.file_type() {
            _ if name == "." || name == ".." => continue,
            fs::FileType::RegularFile => FileType::File,
            fs::FileType::Directory => FileType::Folder,
            fs::FileType::Symlink => FileType::Link,
            // Some file systems do not say what an entry is.
            fs::FileType::Unknown => match folder.join(name).symlink_metadata() {
                Ok(metadata) => metadata.file_type().into(),
                // An entry that has just gone must not make its whole folder look gone.
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Err(error) => return Err(error),
            },
            _ => FileType::Special,
        };
        entries.push((name.to_owned(), file_type));
    }
    Ok(entries)
}

#[cfg(not(target_os = "linux"))]
pub fn list_folder(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let describe = |entry: std::fs::DirEntry| Ok((entry.file_name(), entry.file_type()?.into()));
    folder.read_dir()?.map(|entry| describe(entry?)).collect()
}

pub use system::*;

#[cfg(unix)]
mod system {
    use super::*;
    use rustix::fs::{CWD, OFlags, RenameFlags};
    use rustix::io::Errno;
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    use std::os::unix::fs::DirBuilderExt;
    use std::os::unix::prelude::*;

    /// A path as text, losing nothing: a byte that is not UTF-8 is spelled `\xE9`.
    pub fn path_text(path: impl AsRef<Path>) -> String {
        let path = path.as_ref();
        if let Some(text) = path.to_str().filter(|text| !text.contains('\\')) {
            return text.to_owned();
        }
        let mut text = String::new();
        for chunk in path.as_os_str().as_bytes().utf8_chunks() {
            text += &chunk.valid().replace("\\x", "\\x5Cx");
            text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
        }
        text
    }

    /// The inverse of [`path_text`].
    pub fn text_path(text: &str) -> PathBuf {
        let mut parts = text.split("\\x");
        let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
        for part in parts {
            match part.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
                Some(byte) => bytes.extend([&[byte], &part.as_bytes()[2..]].concat()),
                None => bytes.extend([b"\\x", part.as_bytes()].concat()),
            }
        }
        OsString::from_vec(bytes).into()
    }

    /// Opening a FIFO the ordinary way waits for a writer.
    pub fn open_without_blocking(path: &Path) -> io::Result<File> {
        let flags = OFlags::NONBLOCK | OFlags::NOCTTY;
        OpenOptions::new().read(true).custom_flags(flags.bits() as i32).open(path)
    }

    /// Only the owner's bit counts: it is the one git keeps, whatever the umask.
    pub fn is_executable(metadata: &Metadata) -> bool {
        metadata.mode() & 0o100 != 0
    }

    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    pub fn open_private_file(path: &Path) -> io::Result<File> {
        OpenOptions::new().create(true).append(true).mode(0o600).open(path)
    }

    pub fn permissions(mode: u32) -> Option<std::fs::Permissions> {
        Some(PermissionsExt::from_mode(mode))
    }

    pub fn create_link(target: &Path, link: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, link)
    }

    pub fn make_world_readable(file: &File) -> io::Result<()> {
        file.set_permissions(PermissionsExt::from_mode(0o644))
    }

    pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
        match rustix::fs::renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            // Network file systems lack the flag.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => link_then_unlink(from, to),
            result => Ok(result?),
        }
    }

    /// Makes a rename in `folder` survive a power cut.
    pub fn sync_folder(folder: &Path) -> io::Result<()> {
        File::open(folder)?.sync_all()
    }

    pub fn address_space_limit() -> Option<u64> {
        rustix::process::getrlimit(rustix::process::Resource::As).current
    }

    /// Replaces this process, so it returns only on failure.
    pub fn become_command(command: &mut Command) -> io::Error {
        command.exec()
    }

    pub fn command(program: &OsStr) -> Command {
        Command::new(program)
    }

    pub fn is_found_by_extension(_: &str) -> bool {
        false
    }

    pub fn on_signals(handle: impl Fn(Signal) + Send + 'static) -> io::Result<()> {
        let wanted = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT];
        let mut signals = signal_hook::iterator::Signals::new(wanted)?;
        std::thread::spawn(move || {
            for number in &mut signals {
                handle(match number {
                    SIGINT | SIGQUIT => Signal::Interrupt(number),
                    SIGTSTP => Signal::Suspend,
                    SIGCONT => Signal::Resume,
                    _ => Signal::End(number),
                });
            }
        });
        Ok(())
    }

    /// Only Linux keeps a priority for each thread.
    pub fn lower_this_threads_priority() {
        if cfg!(target_os = "linux") {
            _ = rustix::process::nice(10);
        }
    }

    pub fn suspend_job() {
        _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
    }

    pub fn stop_this_process() {
        _ = signal_hook::low_level::emulate_default_handler(SIGTSTP);
    }
}

#[cfg(windows)]
mod system {
    use super::*;

    pub fn path_text(path: impl AsRef<Path>) -> String {
        path.as_ref().to_string_lossy().into_owned()
    }

    pub fn text_path(text: &str) -> PathBuf {
        text.into()
    }

    pub fn open_without_blocking(path: &Path) -> io::Result<File> {
        File::open(path)
    }

    pub fn is_executable(_: &Metadata) -> bool {
        false
    }

    /// The profile's access list already keeps other users out.
    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).create(path)
    }

    pub fn open_private_file(path: &Path) -> io::Result<File> {
        OpenOptions::new().create(true).truncate(false).write(true).open(path)
    }

    pub fn permissions(_: u32) -> Option<std::fs::Permissions> {
        None
    }

    pub fn create_link(target: &Path, link: &Path) -> io::Result<()> {
        std::os::windows::fs::symlink_file(target, link)
    }

    pub fn make_world_readable(_: &File) -> io::Result<()> {
        Ok(())
    }

    pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
        link_then_unlink(from, to)
    }

    pub fn sync_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn address_space_limit() -> Option<u64> {
        None
    }

    /// Windows cannot replace a process, so this waits and passes the status on.
    pub fn become_command(command: &mut Command) -> io::Error {
        match command.status() {
            Ok(status) => std::process::exit(status.code().unwrap_or(1)),
            Err(error) => error,
        }
    }

    /// npm installs `codex.cmd`, and `Command` by itself looks only for an `.exe`.
    pub fn command(program: &OsStr) -> Command {
        Command::new(which::which(program).unwrap_or_else(|_| program.into()))
    }

    /// Windows has no executable bit, and finds a program by its extension.
    pub fn is_found_by_extension(program: &str) -> bool {
        which::which(program).is_ok()
    }

    /// In raw mode Ctrl-C arrives as a key, and a closed console needs no restoring.
    pub fn on_signals(_: impl Fn(Signal) + Send + 'static) -> io::Result<()> {
        Ok(())
    }

    pub fn lower_this_threads_priority() {}

    pub fn suspend_job() {}

    pub fn stop_this_process() {}
}

/// Creating a link fails if the name is taken, which a plain rename does not.
fn link_then_unlink(from: &Path, to: &Path) -> io::Result<()> {
    // A folder cannot be linked, but a rename never puts one in the place of something with content.
    if from.is_dir() {
        return std::fs::rename(from, to);
    }
    std::fs::hard_link(from, to)?;
    std::fs::remove_file(from)
}
