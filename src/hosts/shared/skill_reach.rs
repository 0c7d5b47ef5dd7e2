//! What a skill's commands run, and what its text imports, outside its own folder.

use super::definition::Definition;
use super::named_files::NamedFiles;
use super::scan::Scan;
use crate::content::effects::{self, Base, Role};
use crate::content::{Declared, Mention, Subject};
use crate::files::paths;
use crate::syntax::Doc;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

impl Scan<'_> {
    /// A script that a command names becomes an item of its own, since the user's skills run the
    /// project's scripts too. For a project's skill, all else that it reaches is part of it.
    pub(super) fn follow_skill(&self, skill: &mut Definition, doc: &Doc) {
        let (root, subject) = (self.env.project(), &skill.subject);
        if self.env.holds_home(root) {
            return;
        }
        let commands = effects::read_skill(doc);
        let owner = subject.project.as_deref().and_then(|project| owner_of(subject, project));
        if !commands.effects.is_empty() {
            let (_, scripts) = self.reached(subject, root, &commands, &self.env.cwd);
            skill.runs_outside.extend(scripts.into_iter().filter(|it| !self.holds(subject, it)));
        }
        let Some((project, owner)) = subject.project.clone().zip(owner) else { return };
        let imports = self.imports(doc, [&owner, &subject.folder]);
        if commands.effects.is_empty() && imports.mentions.is_empty() {
            return;
        }
        let (ran, scripts) = self.reached(subject, &project, &commands, &owner);
        let (imported, _) = self.reached(subject, &project, &imports, &owner);
        let reached = ran.subject.reach.values().flat_map(|tree| tree.iter().map(|it| &it.path));
        let reached = reached.filter(|name| ran.subject.named_files.contains(name));
        let mut names =
            BTreeSet::from_iter(reached.filter(|name| !scripts.contains(&subject.locate(name))));
        names.extend(&imported.subject.named_files);
        names.retain(|name| !self.holds(subject, &subject.locate(name)));
        let subject = &mut skill.subject;
        subject.named_files.extend(names.into_iter().cloned());
        subject.unread_files = imported.subject.unread_files;
        (subject.parts, subject.reach) = (ran.subject.parts, ran.subject.reach);
        skill.not_followed = ran.not_followed;
        skill.unreadable = skill.unreadable.take().or(ran.unreadable).or(imported.unreadable);
    }

    fn holds(&self, skill: &Subject, file: &Path) -> bool {
        skill.holds(&self.tree.real_or_same(file))
    }

    /// Also gives the scripts that a command itself names.
    fn reached(
        &self,
        skill: &Subject,
        project: &Path,
        declared: &Declared,
        owner: &Path,
    ) -> (Definition, BTreeSet<PathBuf>) {
        let (project, named_files) = (Some(project.to_owned()), Vec::new());
        let mut definition = Definition::new(Subject { project, named_files, ..skill.clone() });
        let mut named = NamedFiles::new(self, &mut definition);
        named.follow(declared, &skill.file, owner);
        let scripts = named.finish();
        (definition, scripts)
    }

    /// Most words after an `@` are packages or people, so only a file that is there counts.
    fn imports(&self, doc: &Doc, folders: [&Path; 2]) -> Declared {
        let mut declared = Declared::default();
        for path in &doc.after_at_signs {
            for (folder, base) in folders.into_iter().zip([Base::Project, Base::File]) {
                if self.tree.is_file(&folder.join(self.env.expand_home(path))) {
                    declared.mentions.insert(Mention {
                        role: Role::Import,
                        base,
                        path: path.clone(),
                    });
                }
            }
        }
        declared
    }
}

/// The folder in which an agent reads the skill; `None` for Chroxy, which sends it as plain text.
fn owner_of(skill: &Subject, project: &Path) -> Option<PathBuf> {
    let mut inside = skill.folder.ancestors().take_while(|folder| *folder != project);
    match inside.find(|folder| paths::name_of(folder).starts_with('.')) {
        _ if !skill.folder.starts_with(project) => Some(project.to_owned()),
        Some(folder) if folder.ends_with(".chroxy") => None,
        folder => Some(folder.map_or(project, paths::parent).to_owned()),
    }
}
