//! What the commands print with which scripts work out their paths.

use super::state::{Shell, Values};
use crate::reach::word::{self, GAP, ROOT};
use crate::text::is_among;

const SILENT: &str = "cd pushd popd true false : exit return test [ set unset shift break continue";

impl Shell<'_, '_> {
    pub fn output_of(&self, words: &[String]) -> Values {
        let Some((program, arguments)) = words.split_first() else { return Values::new() };
        let operands = || arguments.iter().filter(|argument| !word::is_a_flag(argument));
        let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
        match word::name_of(program) {
            name if is_among(name, SILENT) => Values::new(),
            "pwd" => self.word_for_each(&self.folders),
            "git" if has("--show-toplevel") => vec![ROOT.into()],
            "dirname" => operands().map(|path| word::folder_of(path)).collect(),
            "basename" => operands().take(1).map(|path| word::name_of(path).into()).collect(),
            "realpath" | "readlink" => operands().flat_map(|path| self.real(path)).collect(),
            "which" | "command" | "type" => operands().take(1).cloned().collect(),
            "echo" => vec![word::after_flags(arguments, "").join(" ")],
            "printf" if arguments.len() == 2 && arguments[0].starts_with("%s") => {
                vec![arguments[1].clone()]
            }
            "cat" if operands().next().is_some() => {
                operands().map(|it| word::text_of(it)).collect()
            }
            "cat" | "sort" | "head" | "tail" | "uniq" | "tee" if !self.input.is_empty() => {
                self.input.clone()
            }
            "ls" => vec![operands().flat_map(|path| self.listed(path)).collect()],
            "find" => vec![found_by(arguments).join(&GAP.to_string())],
            name => vec![word::unknown(&format!("{name}..."))],
        }
    }

    fn real(&self, path: &str) -> Values {
        let repo = self.trail.repo;
        let files = repo.files(path, &self.processes()[0]);
        files.first().map_or(vec![path.into()], |file| vec![repo.word_for(&repo.real(file))])
    }

    fn listed(&self, path: &str) -> [String; 2] {
        let is_a_folder = !self.trail.repo.folders(path, &self.processes()[0]).is_empty();
        [if is_a_folder { word::unknown("ls...") } else { path.to_owned() }, GAP.into()]
    }
}

/// The globs for what `find` lists. Without `-name`, the search of a whole project stays unknown.
pub fn found_by(arguments: &[String]) -> Vec<String> {
    let folders = arguments.iter().take_while(|argument| !argument.starts_with(['-', '(', '!']));
    let names = word::take_values(&mut arguments.to_vec(), "-name -iname");
    let globs = folders.flat_map(|folder| match &names[..] {
        [] if folder == "." || folder.ends_with(ROOT) => vec![word::unknown("find...")],
        [] => vec![format!("{folder}/**/*")],
        names => names.iter().map(|name| format!("{folder}/**/{name}")).collect(),
    });
    globs.collect()
}
