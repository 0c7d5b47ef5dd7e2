//! Names the everyday reasons why a config file does not parse, which a parser's message would not.

#[derive(Debug, derive_more::Display, derive_more::Error)]
#[display("{_0}")]
pub struct Slip(#[error(not(source))] String);

/// The slip in `text` if there is one, else the parser's own error.
pub fn explain(text: &str, error: anyhow::Error) -> anyhow::Error {
    let line_where = |is_it: fn(&str) -> bool| Some(text.lines().position(is_it)? + 1);
    let is_about_an_escape = error.to_string().contains("escape");
    let slip = if let Some(line) = line_where(|line| line.starts_with("<<<<<<< ")) {
        format!("it has a merge conflict at line {line}; resolve it")
    } else if let Some(line) = line_where(has_a_curly_quote_outside_strings) {
        format!("it has curly quotes at line {line}; type straight ones")
    } else if is_about_an_escape && let Some(line) = line_where(has_a_lone_backslash) {
        let advice = r"write a path with `\\` or `/`";
        format!(r"it is not valid: a `\` at line {line} escapes nothing; {advice}")
    } else {
        return error;
    };
    Slip(slip).into()
}

fn has_a_curly_quote_outside_strings(line: &str) -> bool {
    line.replace("\\\"", "").split('"').step_by(2).any(|code| code.contains(['“', '”', '„']))
}

fn has_a_lone_backslash(line: &str) -> bool {
    let line = line.replace("\\\\", "");
    line.split('\\').skip(1).any(|rest| !rest.starts_with(['"', '/', 'b', 'f', 'n', 'r', 't', 'u']))
}
