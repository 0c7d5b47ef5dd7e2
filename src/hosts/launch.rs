//! What a command line says about which host will start, and in which folders.

use super::{ALL, Host, LaunchFlag, Scan, by_id, chroxy};
use crate::files::platform::fold_case;
use crate::files::{Env, Tree, path_text, paths, text_path};
use crate::text::is_among;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

type Flag = (&'static str, LaunchFlag);

#[derive(Default)]
pub struct Launch {
    /// Set if the command is a known agent.
    pub host: Option<&'static str>,
    pub provider: Option<String>,
    /// Each folder that the agent reads, with its variables.
    pub places: Vec<Env>,
    /// The flag with which the agent works in a folder that does not exist yet.
    pub creates_a_folder: Option<&'static str>,
}

pub fn agent_called(word: &OsString) -> Option<&'static Host> {
    let name = fold_case(paths::name_of(Path::new(word)));
    let name =
        [".exe", ".cmd"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
    let name = name.split('@').next().unwrap_or(name);
    ALL.iter().copied().find(|host| host.command_names().contains(&name))
}

/// A wrapper may name the package, such as `claude-code`, instead of the command.
fn agent_packaged_as(word: &OsString) -> Option<&'static Host> {
    agent_called(word).or(by_id(paths::name_of(Path::new(word)).split('-').next()?))
}

/// The agent that a command starts, also behind a wrapper such as `npx`, with the position of its name.
pub fn agent_within(command: &[OsString]) -> Option<(usize, &'static Host)> {
    const WRAPPERS: &str = "env npx bunx pnpx pnpm yarn npm mise nice nohup time timeout sudo caffeinate direnv dotenv op exec command";
    let is_a_wrapper = is_among(&paths::name_of(Path::new(command.first()?)), WRAPPERS);
    // Behind any other program, the word could be an argument that must not be followed by ours.
    let words = command.iter().take(if is_a_wrapper { usize::MAX } else { 1 }).enumerate();
    let mut programs = words.filter(|(_, word)| !path_text(word).contains('='));
    programs.find_map(|(at, word)| {
        Some((at, if at == 0 { agent_called(word) } else { agent_packaged_as(word) }?))
    })
}

/// Behind a wrapper it is not certain which agent starts, so the flags of each one named count.
fn wrapped_flags(command: &[OsString], forced_host: Option<&str>) -> Vec<Flag> {
    let named = command.iter().filter_map(agent_packaged_as).chain(forced_host.and_then(by_id));
    let is_about_a_folder = |kind| {
        use LaunchFlag::{Adds, Creates, Moves, Plugin};
        matches!(kind, Moves | Adds | Creates | Plugin)
    };
    // A short flag means something else to every program.
    let is_telling =
        |flag: &str| flag.starts_with("--") && !matches!(flag, "--dir" | "--workspace");
    let all = ALL.iter().flat_map(|host| host.launch_flags);
    let long = all.filter(|(flag, kind)| is_telling(flag) && is_about_a_folder(*kind));
    let is_env = command.iter().any(|word| Path::new(word).ends_with("env"));
    let of_wrapper =
        ["--chdir"].into_iter().chain(is_env.then_some("-C")).map(|flag| (flag, LaunchFlag::Moves));
    named.flat_map(|host| host.launch_flags).chain(long).copied().chain(of_wrapper).collect()
}

fn enter(env: &Env, folder: &Path) -> Result<Env> {
    env.moved_to(folder)
        .with_context(|| format!("cannot check {}, where the agent would work", path_text(folder)))
}

/// Applies the folder and the variables of a leading `env`, and returns the command after it.
fn pass_env<'a>(env: &mut Env, mut command: &'a [OsString]) -> Result<&'a [OsString]> {
    while let [program, arguments @ ..] = command
        && Path::new(program).ends_with("env")
    {
        command = arguments;
        while let [word, rest @ ..] = command {
            let word = path_text(word);
            let flag_with = |names: [&str; 2]| {
                names.iter().find_map(|name| value_in(&word, name, LaunchFlag::Moves))
            };
            let (chdir, unset) = (flag_with(["--chdir", "-C"]), flag_with(["--unset", "-u"]));
            if let Some(attached) = chdir.or(unset) {
                let value =
                    attached.map(text_path).or(rest.first().map(PathBuf::from)).unwrap_or_default();
                command = if attached.is_some() { rest } else { rest.get(1..).unwrap_or_default() };
                if chdir.is_some() {
                    *env = enter(env, &value)?;
                } else {
                    env.vars.remove(value.as_os_str());
                }
                continue;
            }
            match word.split_once('=') {
                _ if matches!(&*word, "-i" | "-" | "--ignore-environment") => env.vars.clear(),
                _ if word.starts_with('-') => {}
                Some((name, value)) => {
                    env.vars.insert(name.into(), text_path(value).into());
                    env.set_by_command.push(name.into());
                }
                None => break,
            }
            command = rest;
        }
    }
    Ok(command)
}

/// Behind a wrapper such as `npx`, all hosts count, and so does the folder it starts in.
pub fn read(tree: Tree, env: &Env, whole: &[OsString], host: Option<&str>) -> Result<Launch> {
    let mut env = env.clone();
    let command = pass_env(&mut env, whole)?;
    let agent = command.first().and_then(agent_called);
    let flags = agent.map_or_else(|| wrapped_flags(command, host), |own| own.launch_flags.to_vec());
    let started = whole.first().and_then(agent_called);
    let mut launch = Launch { host: started.map(|host| host.id), ..Launch::default() };
    let (start, disk) = (env.cwd.clone(), tree.with_own_notes());
    let is_a_folder = |word: &String| tree.is_folder(&start.join(text_path(word)));
    let (mut moved, mut added, mut plugins, mut config) =
        (Vec::new(), Vec::new(), Vec::new(), None);
    let mut words = command.iter().skip(1).map(path_text).peekable();
    while let Some(word) = words.next().filter(|word| word != "--" || agent.is_none()) {
        let mut named = flags.iter().filter(|(_, kind)| *kind != LaunchFlag::Operand);
        let Some((flag, kind, attached)) =
            named.find_map(|&(flag, kind)| Some((flag, kind, value_in(&word, flag, kind)?)))
        else {
            if flags.iter().any(|(_, kind)| *kind == LaunchFlag::Operand) && is_a_folder(&word) {
                added.push(word);
            }
            continue;
        };
        let mut value = || attached.map(str::to_owned).or_else(|| words.next());
        match kind {
            LaunchFlag::Creates => launch.creates_a_folder = Some(flag),
            LaunchFlag::Moves => moved.extend(value()),
            LaunchFlag::Plugin => plugins.extend(value()),
            LaunchFlag::Config => config = value().map(|file| start.join(text_path(&file))),
            LaunchFlag::Provider => launch.provider = value(),
            LaunchFlag::OverridesSettings => env.arguments_override_settings = true,
            LaunchFlag::SetsAKey => {
                env.arguments_override_settings |=
                    value().is_some_and(|key| key.contains("skills") || key.contains("profile"))
            }
            LaunchFlag::Adds => {
                let first = value().unwrap_or_default();
                match is_a_folder(&first) {
                    true => added.push(first),
                    false => added.extend(first.split(',').map(str::to_owned)),
                }
                let more = std::iter::from_fn(|| words.next_if(|word| !word.starts_with('-')));
                added.extend(more.filter(is_a_folder));
            }
            LaunchFlag::Operand => {}
        }
    }
    let named_files = files_named_in(command);
    let mut folders: Vec<PathBuf> = moved.iter().map(|folder| text_path(folder)).collect();
    let starts_chroxy = command.iter().filter_map(agent_called).any(|host| host.id == chroxy::ID);
    if folders.is_empty() && starts_chroxy {
        folders.extend(chroxy::configured_folder(&Scan::new(&env, tree, None), config.as_deref()));
    }
    if folders.is_empty() || agent.is_none() {
        folders.push(".".into());
    }
    for folder in folders.into_iter().chain(added.iter().map(|folder| text_path(folder))) {
        launch.places.push(enter(&env, &folder)?);
    }
    for folder in plugins {
        let place = enter(&env, &text_path(&folder))?;
        launch.places.push(Env { plugin_argument: Some(place.cwd.clone()), ..place });
    }
    for place in &mut launch.places {
        let files = named_files.iter().flat_map(|file| [start.join(file), place.cwd.join(file)]);
        place.files_in_arguments = place.files_among(&disk, files);
    }
    Ok(launch)
}

/// The values of the flags that take settings, servers or a prompt from a file. Every agent names
/// those in its own way, so this goes by a word in the flag.
fn files_named_in(command: &[OsString]) -> Vec<PathBuf> {
    const CLUES: &str =
        "settings config prompt-file policy rules instructions agent-file env-file --read --load";
    let (mut files, mut takes_files) = (Vec::new(), false);
    for word in command.iter().skip(1).map(path_text) {
        let value = match word.split_once('=').unwrap_or((&word, "")) {
            (flag, value) if flag.starts_with('-') => {
                takes_files = CLUES.split(' ').any(|clue| flag.contains(clue));
                value
            }
            _ => &word,
        };
        let names = [value].into_iter().chain(value.split(',')).filter(|_| takes_files);
        files.extend(names.map(|name| text_path(name.trim_start_matches('@'))));
    }
    files
}

/// `Some` if the word is the flag, with its value if that is in the same word.
fn value_in<'a>(word: &'a str, flag: &str, kind: LaunchFlag) -> Option<Option<&'a str>> {
    if kind == LaunchFlag::Creates && !flag.starts_with("--") {
        // `-cw` is a cluster of flags; `-what is this` is a prompt.
        let cluster = word.strip_prefix('-')?.split('=').next()?;
        let is_in_cluster =
            cluster.chars().all(char::is_alphabetic) && cluster.contains(&flag[1..]);
        let has_value = word.starts_with(flag) && !word.contains(char::is_whitespace);
        return (is_in_cluster || has_value).then_some(None);
    }
    match word.strip_prefix(flag)? {
        "" => Some(None),
        rest if flag.starts_with("--") => rest.strip_prefix('=').map(Some),
        rest => Some(Some(rest.strip_prefix('=').unwrap_or(rest))),
    }
}
