//! `show`, `diff`, `prompt` and `log`.

use super::hints::Hints;
use super::{FINE, Invocation, Output};
use crate::content::EntryKind;
use crate::files::{Tree, path_text};
use crate::model::Problem;
use crate::pages::{Page, Reading, Tab};
use crate::resolver::discover_and_select_parts;
use crate::resolver::{Counting, Discovery, Ignored, discover};
use crate::store::keys::path_in_place_key;
use crate::store::{Decisions, Record, store_file};
use crate::text::{Line, look, mask};
use crate::{hosts, pages};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;

impl Invocation {
    pub(super) fn show(&mut self, word: PathBuf) -> Result<u8> {
        let named = self.env.cwd.join(&word);
        self.print_page(word, |discovery, reading, width| {
            let named = discovery.tree().real_or_same(&named);
            let item = &reading.item;
            let mut supporting =
                item.entries().iter().filter(|entry| entry.kind == EntryKind::File);
            let file = supporting.find(|entry| item.found.locate(&entry.path) == named);
            pages::everything(discovery, reading, file, width)
        })
    }

    pub(super) fn diff(&mut self, word: PathBuf) -> Result<u8> {
        self.print_page(word, |discovery, reading, width| {
            pages::render(discovery, reading, Tab::Diff, None, width)
        })
    }

    fn print_page(
        &mut self,
        word: PathBuf,
        render: impl Fn(&Discovery, &Reading, usize) -> Page,
    ) -> Result<u8> {
        let (discovery, selected) = discover_and_select_parts(
            &self.env,
            &self.options.with(Ignored::FindAll),
            None,
            std::slice::from_ref(&word),
        )?;
        let found = &selected[0].found;
        let reading = Reading::of(&discovery, found);
        let (parts, width) = (&selected[0].parts, self.out.width());
        let is_a_file = discovery.tree().is_file(&self.env.cwd.join(&word));
        if !parts.is_empty() && !is_a_file {
            self.out.page(&pages::parts(&discovery, &reading, parts, width))?;
            return Ok(FINE);
        }
        self.out.page(&render(&discovery, &reading, width))?;
        if reading.item.ruling(Counting::Unapproved).stops() {
            self.out.say("")?;
            let hints = Hints::new(&discovery, &self.flags).decisions_on(&reading.item);
            for (label, hint) in ["  next: ", "    or: "].into_iter().zip(hints) {
                self.out.line(&Line::new(label, look::FAINT).with(hint, look::ACCENT))?;
            }
        }
        self.warn_of_problems(&discovery)?;
        Ok(FINE)
    }

    pub(super) fn warn_of_problems(&mut self, discovery: &Discovery) -> Result<()> {
        self.out.flush()?;
        let mut errors = Output::stderr();
        for Problem { path, message, .. } in &discovery.problems {
            errors.say(format!("problem: {}: {message}", self.env.short(path)))?;
        }
        Ok(errors.flush()?)
    }

    pub(super) fn prompt(&mut self) -> Result<u8> {
        let discovery = discover(&self.env, &self.options);
        let answer = discovery.answers.first().filter(|_| self.options.host.is_some());
        let prompt = answer.and_then(|(_, answer)| answer.prompt.as_ref()).with_context(|| {
            format!("prompt needs --host {}", hosts::WITH_A_PROMPT.join(" or --host "))
        })?;
        self.warn_of_problems(&discovery)?;
        Output::stderr().say(prompt.caption())?;
        if self.out.is_terminal {
            let mut page = Page::new(self.out.width());
            prompt.write(&mut page);
            self.out.page(&page)?;
        } else if !prompt.text.is_empty() {
            writeln!(self.out.raw(), "{}", without_terminal_commands(&mask(&prompt.text)))?;
        }
        Ok(FINE)
    }

    pub(super) fn log(&mut self) -> Result<u8> {
        let Decisions::<Vec<Record>> { log, .. } = Decisions::read(&Tree::disk(), &self.env)
            .with_context(|| format!("cannot read {}", path_text(store_file(&self.env))))?;
        if log.is_empty() {
            self.out.say("No decisions yet.")?;
        }
        let zone = jiff::tz::TimeZone::system();
        for record in log.iter().rev() {
            let when = record.at.to_zoned(zone.clone()).strftime("%Y-%m-%d %H:%M").to_string();
            let warning = if record.unfinished { "  cut short, so perhaps half done" } else { "" };
            for item in &record.items {
                let what = format!("  {:<7}  {}", record.action, item.name);
                let mut line = Line::new(&when, look::FAINT).with(what, look::PLAIN);
                let path = item.path.as_ref().map(|key| self.env.tilde(&path_in_place_key(key)));
                let digest = item.digest.as_deref().and_then(|digest| digest.get(..19));
                for detail in path.as_deref().into_iter().chain(digest) {
                    line.push(format!("  {detail}"), look::FAINT);
                }
                self.out.line(&line.with(warning, look::CAUTION))?;
            }
        }
        Ok(FINE)
    }
}

/// A program gets the text exactly, but for what would drive a terminal at the pipe's far end.
fn without_terminal_commands(text: &str) -> String {
    let is_command = |character: char| character.is_control() && !character.is_whitespace();
    let spell = |piece: &str| {
        let (words, command) = piece.split_at(piece.trim_end_matches(is_command).len());
        format!("{words}{}", Line::plain(command))
    };
    text.split_inclusive(is_command).map(spell).collect()
}
