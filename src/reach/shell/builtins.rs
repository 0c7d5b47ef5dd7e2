//! The commands that a shell runs in itself, and that can change what its later words mean.

use super::output::found_by;
use super::state::{Function, Shell, Values, each_word};
use crate::files::{path_text, paths};
use crate::reach::language::Language;
use crate::reach::task::Task;
use crate::reach::{imports, word};
use std::mem::replace;
use std::path::Path;

impl Shell<'_, '_> {
    /// Returns its output. `first_arguments` are all that its first argument may be.
    pub fn run(&mut self, words: &[String], first_arguments: &[String]) -> Values {
        let Some((program, arguments)) = words.split_first() else { return Values::new() };
        if !self.trail.repo.take_steps(words.len()) {
            return Values::new();
        }
        if self.functions.contains_key(program) && !self.running.contains(program) {
            let output = self.call(program, arguments);
            // It may be defined in a branch that is not taken, or in a subshell.
            self.then(Task::command(words));
            return output;
        }
        let operands = word::after_flags(arguments, "");
        match program.as_str() {
            "cd" | "pushd" if operands.len() == arguments.len() => {
                // A later `popd` or `cd -` may lead back.
                let stays = self.is_in_a_branch || program == "pushd";
                let was_in_one = replace(&mut self.is_in_a_branch, stays);
                if arguments.first() == first_arguments.first() {
                    self.change_folder(first_arguments);
                }
                self.is_in_a_branch = was_in_one;
            }
            "cd" | "pushd" => self.change_folder(operands),
            "source" | "." => self.source(operands),
            "eval" => self.follow_text(&arguments.join(" ")),
            "trap" => self.follow_text(operands.first().map_or("", String::as_str)),
            "builtin" => {
                return self
                    .run(&operands[..operands.len().min(2)], operands.get(1..2).unwrap_or(&[]));
            }
            "shift" if !self.arguments.is_empty() && !self.is_in_a_branch => {
                self.arguments.remove(0);
            }
            "read" | "mapfile" | "readarray" => {
                for name in operands {
                    let values = each_word(&self.input);
                    let is_a_list = |value: &String| word::file_behind(value).is_none();
                    self.set(name, values.into_iter().filter(is_a_list).collect());
                }
            }
            "find" => {
                let found = found_by(arguments);
                for action in arguments.split(|word| word.starts_with("-exec")).skip(1) {
                    for glob in &found {
                        let filled = action.iter().map(|word| word.replace("{}", glob));
                        self.then(Task::command(&Vec::from_iter(filled)));
                    }
                }
            }
            _ => self.then(Task::Command { words: words.to_vec(), input: self.input.clone() }),
        }
        self.output_of(words)
    }

    pub fn call(&mut self, name: &str, arguments: &[String]) -> Values {
        let Some(definitions) = self.functions.get_mut(name) else { return Values::new() };
        definitions.iter_mut().for_each(|function| function.was_called = true);
        let (definitions, mut output) = (definitions.clone(), Values::new());
        self.running.insert(name.to_owned());
        for Function { script, body, file, caller, .. } in definitions {
            let outer = (
                replace(&mut self.arguments, arguments.to_vec()),
                replace(&mut self.file, file),
                replace(&mut self.process.caller, caller),
                replace(&mut self.is_in_a_branch, true),
            );
            let body = script.tree.root_node().descendant_for_byte_range(body.start, body.end);
            output.extend(body.into_iter().flat_map(|body| self.evaluate(&script, body)));
            (self.arguments, self.file, self.process.caller, self.is_in_a_branch) = outer;
        }
        self.running.remove(name);
        output
    }

    fn source(&mut self, words: &[String]) {
        let Some((target, arguments)) = words.split_first() else { return };
        let target = word::file_behind(target).unwrap_or(target);
        let repo = self.trail.repo;
        let files = Vec::from_iter(self.processes().iter().flat_map(|it| repo.files(target, it)));
        if files.is_empty() {
            self.trail.give_up(target, &self.process);
        }
        for file in files {
            if self.depth > 50 {
                let (language, arguments) = (Some(Language::Shell), arguments.to_vec());
                self.then(Task::Run { file, language, arguments });
            } else if self.running.insert(path_text(&file)) {
                self.follow_sourced(&file, arguments);
                self.running.remove(&path_text(&file));
            }
        }
    }

    fn follow_sourced(&mut self, file: &Path, arguments: &[String]) {
        let Some(within) = self.trail.enter(file, &self.process) else { return };
        let arguments = if arguments.is_empty() { &self.arguments } else { arguments }.to_vec();
        // Libraries source each other, and would else be read once for each way to them.
        let how = [arguments.clone(), self.word_for_each(self.process.script.as_slice())];
        if !self.trail.is_new(file, &how.concat(), &self.process) {
            return;
        }
        let outer = (
            replace(&mut self.arguments, arguments),
            self.file.replace(file.to_owned()),
            replace(&mut self.process.caller, within.caller),
        );
        match self.trail.repo.text(file).as_deref() {
            Some(text) => self.follow_text(text),
            None => self.give_up("not read"),
        }
        (self.arguments, self.file, self.process.caller) = outer;
    }

    pub fn follow_text(&mut self, text: &str) {
        if word::file_behind(text).is_some() {
            return self.source(&[text.to_owned()]);
        }
        let script = self.scripts.parse(self.trail.repo, text);
        if let Some(script) = &script {
            self.evaluate(script, script.tree.root_node());
        }
        if script.is_none_or(|script| script.tree.root_node().has_error()) {
            self.give_up("does not parse");
            let folder = self.file.as_deref().map_or(&*self.folders[0], paths::parent);
            for task in imports::of(self.trail.repo, Language::Other, text, folder, &self.process) {
                self.then(task);
            }
        }
    }
}
