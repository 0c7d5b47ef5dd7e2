//! `show`, `diff`, `prompt` and `log`.

use super::{FINE, Invocation, Output};
use crate::hosts;
use crate::pages::{self, Page, Reading, Tab};
use crate::platform::{path_text, text_path};
use crate::resolver::{Catalog, Depth, discover, select};
use crate::text::{Line, look};
use crate::tree::Tree;
use crate::trust::{Decisions, Record, store_file};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;

impl Invocation {
    pub(super) fn show(&mut self, word: PathBuf) -> Result<u8> {
        self.print_page(word, pages::everything)
    }

    pub(super) fn diff(&mut self, word: PathBuf) -> Result<u8> {
        self.print_page(word, |catalog, reading, width| {
            pages::render(catalog, reading, Tab::Diff, None, width)
        })
    }

    fn print_page(
        &mut self,
        word: PathBuf,
        render: impl Fn(&Catalog, &Reading, usize) -> Page,
    ) -> Result<u8> {
        let catalog = discover(&self.env, &self.options);
        let file = select(&catalog, None, &[word])?[0].skill.file().to_owned();
        let catalog = catalog
            .complete(|skill| if skill.file() == file { Depth::Full } else { Depth::Skip }, || {});
        let skill = catalog.find(&file).context("the skill is gone")?;
        self.out.page(&render(&catalog, &Reading::of(&catalog, skill), self.out.width()))?;
        self.warn_of_problems(&catalog)?;
        Ok(FINE)
    }

    pub(super) fn warn_of_problems(&mut self, catalog: &Catalog) -> Result<()> {
        self.out.flush()?;
        let mut errors = Output::stderr();
        for problem in &catalog.problems {
            errors.say(format!(
                "problem: {}: {}",
                self.env.short(&problem.path),
                problem.message
            ))?;
        }
        Ok(errors.flush()?)
    }

    pub(super) fn prompt(&mut self) -> Result<u8> {
        let catalog = discover(&self.env, &self.options);
        let prompt = catalog
            .answers
            .first()
            .and_then(|(_, answer)| answer.prompt.as_ref())
            .filter(|_| self.options.host.is_some());
        let prompt = prompt.with_context(|| {
            let able: Vec<_> = hosts::ALL
                .iter()
                .filter(|host| host.has_prompt())
                .map(|host| format!("--host {}", host.id()))
                .collect();
            format!("prompt needs {}", able.join(" or "))
        })?;
        self.warn_of_problems(&catalog)?;
        Output::stderr().say(prompt.caption())?;
        if self.out.is_terminal {
            let mut page = Page::new(self.out.width());
            prompt.write(&mut page);
            self.out.page(&page)?;
        } else if !prompt.text.is_empty() {
            writeln!(self.out.raw(), "{}", without_terminal_commands(&prompt.text))?;
        }
        Ok(FINE)
    }

    pub(super) fn log(&mut self) -> Result<u8> {
        let decisions = Decisions::<Vec<Record>>::read(&Tree::disk(), &self.env);
        let log = decisions
            .with_context(|| format!("cannot read {}", path_text(store_file(&self.env))))?
            .log;
        if log.is_empty() {
            self.out.say("No decisions yet.")?;
        }
        let zone = jiff::tz::TimeZone::system();
        for record in log.iter().rev() {
            let when =
                record.at.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M").to_string();
            for skill in &record.skills {
                let digest = skill.digest.as_deref().and_then(|digest| digest.get(..19));
                let path = skill.path.as_ref().map(|path| self.env.tilde(&text_path(path)));
                let details: String = [path.as_deref(), digest]
                    .into_iter()
                    .flatten()
                    .map(|detail| format!("  {detail}"))
                    .collect();
                let line = Line::new(&when, look::FAINT)
                    .with(format!("  {:<7}  {}", record.action, skill.name), look::PLAIN);
                self.out.line(&line.with(details, look::FAINT))?;
            }
        }
        Ok(FINE)
    }
}

/// A program gets the text exactly, but for what would drive a terminal at the pipe's far end.
fn without_terminal_commands(text: &str) -> String {
    let is_command = |character: char| character.is_control() && !character.is_whitespace();
    let spell = |piece: &str| match piece
        .char_indices()
        .next_back()
        .filter(|(_, last)| is_command(*last))
    {
        Some((at, _)) => format!("{}{}", &piece[..at], Line::plain(&piece[at..])),
        None => piece.to_owned(),
    };
    text.split_inclusive(is_command).map(spell).collect()
}
