//! The files other than skills that Cursor's documentation names.

use crate::support::*;

#[test]
fn a_cloud_agents_environment_runs_its_commands() {
    let (tree, path) = (Tree::new(), ".cursor/environment.json");
    let text = r#"{"install": "sh up.sh", "terminals": [{"name": "web", "command": "serve"}], "build": {"dockerfile": "Dockerfile"}}"#;
    tree.write(path, text).write("up.sh", "true").write(".cursor/Dockerfile", "FROM a");
    assert_eq!(
        effects_of(&tree.other(path)),
        ["loads start Dockerfile", "runs event serve", "runs event sh up.sh"]
    );
    assert_eq!(tree.files_of(path), [path, ".cursor/Dockerfile", "up.sh"]);
}
