//! The commands. They show a catalog and request actions; no host's rule lives here.

pub mod args;
mod base;
mod check;
mod check_markdown;
mod check_output;
mod check_result;
mod decide;
pub mod demo;
mod help;
mod hints;
mod init;
mod init_wrap;
mod json_forms;
mod list;
mod lock;
mod markdown;
mod output;
mod repos;
mod run;
mod run_refusals;
mod run_worktree;
mod sarif;
mod sarif_rules;
mod serve;
mod show;

use crate::actions::{self, Action};
use crate::files::{Env, path_text, paths, platform};
use crate::resolver::{Options, SelectError};
use crate::text::shell_word;
use crate::tui::{Ending, Purpose, Session};
use anyhow::{Context, Result, ensure};
use args::{Args, Command};
use clap::{CommandFactory, Parser};
use output::Output;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

const FINE: u8 = 0;
const NEEDS_REVIEW: u8 = 1;
const ERROR: u8 = 2;

/// What every command works with.
struct Invocation {
    env: Env,
    options: Options,
    /// The flags that a suggested command needs to mean the same as this one.
    flags: String,
    out: Output,
}

/// Runs the `skillvet` command with this process's arguments.
pub fn main() -> ExitCode {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(error) if error.kind() == clap::error::ErrorKind::DisplayHelp => {
            help::command().try_get_matches().err().unwrap_or(error).exit()
        }
        Err(error) if !error.use_stderr() => error.exit(),
        // An argument can be a file name from a glob, so clap's echo of it is escaped too.
        Err(error) => return fail(error.render().to_string().lines().map(Into::into).collect()),
    };
    start_workers(args.command.is_none());
    match dispatch(args) {
        Ok(status) => ExitCode::from(status),
        Err(error) => {
            let mut lines = vec![format!("skillvet: {error:#}")];
            if let Some(SelectError { candidates, .. }) = error.downcast_ref() {
                lines.extend(candidates.iter().map(|path| format!("  {path}")));
            }
            fail(lines)
        }
    }
}

/// The allocator reserves 64 MiB for each thread, so under `ulimit -v` many cores leave no room.
/// Behind a screen, the workers give way to the keyboard.
fn start_workers(has_a_screen: bool) {
    const PER_THREAD: u64 = 512 << 20;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = platform::address_space_limit()
        .map_or(0, |limit| (limit / PER_THREAD).clamp(1, cores as u64) as usize);
    let on_start = move |_| {
        if has_a_screen {
            platform::lower_this_threads_priority();
        }
    };
    // It fails only if a pool exists already, which then does the work.
    _ = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(on_start).build_global();
}

fn fail(lines: Vec<String>) -> ExitCode {
    // With stderr gone there is nobody left to tell.
    _ = Output::stderr().say_all(&lines);
    ExitCode::from(ERROR)
}

fn dispatch(args: Args) -> Result<u8> {
    let mut out = Output::stdout();
    match args.command {
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "skillvet", &mut script);
            out.raw().write_all(&script)?;
        }
        Some(Command::Init { shell, function, alias }) => {
            let definition = || std::io::read_to_string(std::io::stdin());
            let script = match (function, alias) {
                (Some(agent), _) => init_wrap::function(shell, &agent, &definition()?),
                (_, Some(agent)) => init_wrap::alias(shell, &agent, &definition()?),
                _ => init::script(shell),
            };
            out.raw().write_all(script.as_bytes())?
        }
        Some(Command::Man) => write_manual(out.raw())?,
        _ => return in_a_project(args, out),
    }
    out.flush()?;
    Ok(FINE)
}

/// One page for all commands, since there is nowhere to install one each.
fn write_manual(out: &mut impl Write) -> std::io::Result<()> {
    let mut command = Args::command().disable_help_subcommand(true);
    command.build();
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    writeln!(out, ".SH COMMANDS")?;
    for subcommand in command.get_subcommands() {
        let is_its_own = |arg: &&clap::Arg| !arg.is_global_set() && arg.get_id() != "help";
        let own = subcommand.get_arguments().filter(is_its_own);
        let alone = clap::Command::new("skillvet").disable_help_flag(true).args(own);
        let mut options = Vec::new();
        clap_mangen::Man::new(alone).render_options_section(&mut options)?;
        let about = subcommand.get_about().unwrap_or_default();
        writeln!(out, ".SS {}\n{about}.", subcommand.get_name())?;
        let options = String::from_utf8_lossy(&options);
        for line in options.lines().filter(|line| !line.starts_with(".SH")) {
            writeln!(out, "{line}")?;
        }
    }
    page.render_extra_section(out)
}

fn in_a_project(args: Args, out: Output) -> Result<u8> {
    let opens_the_ui = args.command.is_none();
    ensure!(opens_the_ui || args.open.is_none(), "a command takes its folder as `-C DIR`");
    ensure!(opens_the_ui || args.base.is_none(), "--base goes after `check` or `diff`");
    let start = args.directory.as_deref().unwrap_or(Path::new("."));
    let directory = start.join(args.open.as_deref().unwrap_or(Path::new("")));
    let example = args.demo.then(demo::build).transpose()?;
    let env = match &example {
        Some(example) => example.env.clone(),
        None => Env::capture(&directory).with_context(|| {
            let hint = args.open.as_deref().and_then(suggestion).unwrap_or_default();
            format!("cannot open {}{hint}", path_text(paths::tidy(&directory)))
        })?,
    };
    let flags = if args.directory.is_some() { flag_to_work_in(&env) } else { String::new() };
    let options = Options {
        host: args.host,
        provider: args.provider,
        ignores_following: args.everything,
        ..Options::default()
    };
    let mut call = Invocation { env, options, flags, out };
    let has_nothing_to_show = match &args.base {
        Some(base) => !call.narrow_to_changes(base, args.head.as_deref())?,
        None => false,
    };
    let status = match args.command {
        None if has_nothing_to_show => Ok(FINE),
        None if call.is_at_a_terminal() => browse(&call),
        None => call.list(args::List::default()),
        Some(command) => call.command(command),
    };
    call.out.flush()?;
    status
}

fn flag_to_work_in(env: &Env) -> String {
    format!(" -C {}", shell_word(&path_text(&env.cwd)))
}

/// A mistyped command is taken for a folder.
fn suggestion(word: &Path) -> Option<String> {
    let (word, commands) = (word.to_str()?, Args::command());
    let names = commands.get_subcommands().map(|command| command.get_name());
    let (distance, name) =
        names.map(|name| (strsim::damerau_levenshtein(word, name), name)).min()?;
    (distance <= 2).then(|| format!(" (did you mean `skillvet {name}`?)"))
}

fn browse(call: &Invocation) -> Result<u8> {
    Ok(match Session::open()?.show(&call.env, &call.options, Purpose::Browse)? {
        Ending::Signal(number) => killed_by(number),
        Ending::Quit | Ending::Cleared | Ending::StartOnce => FINE,
    })
}

fn killed_by(signal: i32) -> u8 {
    128 + signal as u8
}

impl Invocation {
    fn is_at_a_terminal(&self) -> bool {
        self.out.is_terminal && std::io::stdin().is_terminal()
    }

    fn command(&mut self, command: Command) -> Result<u8> {
        // It keeps a helpful agent from following our own hints. A hostile one can unset it.
        let is_an_agents = self.env.var(run::MARK).is_some() && !self.is_at_a_terminal();
        ensure!(
            !(is_an_agents && command.is_a_decision()),
            "this decision is the user's, and an agent must not make it; ask them to run `skillvet` in a terminal"
        );
        match command {
            Command::Status => self.status(),
            Command::Approve { rest: true, .. } => self.accept_the_rest(),
            Command::List(arguments) => self.list(arguments),
            Command::Repos(arguments) => self.repos(arguments),
            Command::Show { item } => self.show(item),
            Command::Diff { base: Some(base), head, item } => {
                self.diff_base(&base, head.as_deref(), item)
            }
            Command::Diff { item, .. } => self.diff(item.unwrap_or_default()),
            Command::Prompt => self.prompt(),
            Command::Approve { author: Some(author), .. } => self.approve_author(author),
            Command::Approve { items, digest, .. } => self.decide(&Action::Approve, &items, digest),
            Command::Reject(given) => self.decide(&Action::Reject, &given.items, None),
            Command::Disable(given) => self.decide(&Action::Disable, &given.items, None),
            Command::Enable(given) => self.decide(&Action::Enable, &given.items, None),
            Command::Forget(given) => self.decide(&Action::Forget, &given.items, None),
            Command::Follow { off: true, .. } => self.report(actions::stop_following(&self.env)?),
            Command::Follow { branch, .. } => {
                self.report(actions::follow(&self.env, branch.as_deref())?)
            }
            Command::Undo { skip } => self.undo(skip),
            Command::Prune => {
                self.say_if_waiting()?;
                self.report(actions::prune(&self.env)?)
            }
            Command::Lock { staged } => self.lock(staged),
            Command::Log => self.log(),
            Command::Check(arguments) => self.check(arguments),
            Command::Run { review_only, command } => self.run(&command, review_only),
            Command::Serve { port, allow_origin } => self.serve(port, allow_origin),
            Command::Init { .. } | Command::Completions { .. } | Command::Man => Ok(FINE),
        }
    }
}
