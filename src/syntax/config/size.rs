//! Counts the nodes of a settings file before it is parsed, since each takes far more memory
//! than the few bytes that spell it.

use crate::files::SETTINGS_NODES;
use anyhow::{Result, ensure};
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use toml_parser::lexer::TokenKind;

const TOO_MANY: &str = "it is past the limit of 200,000 nodes";

pub fn check_json(text: &str) -> Result<()> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut nodes = 0_usize;
    while let Some(token) = scanner.scan()? {
        match token {
            // What came before was a key.
            Token::Colon => nodes = nodes.saturating_sub(1),
            Token::CloseBrace | Token::CloseBracket | Token::Comma => {}
            Token::CommentLine(_) | Token::CommentBlock(_) => {}
            _ => nodes += 1,
        }
        ensure!(nodes <= SETTINGS_NODES, TOO_MANY);
    }
    Ok(())
}

/// Each node has a mark of its own.
pub fn check_toml(text: &str) -> Result<()> {
    let marks = toml_parser::Source::new(text).lex().filter(|token| {
        use TokenKind::*;
        matches!(token.kind(), Equals | Comma | Dot | LeftSquareBracket | LeftCurlyBracket)
    });
    ensure!(marks.take(SETTINGS_NODES + 1).count() <= SETTINGS_NODES, TOO_MANY);
    // The parser keeps every token, also a blank line.
    let mut tokens = toml_parser::Source::new(text).lex();
    ensure!(tokens.nth(SETTINGS_NODES * 10).is_none(), TOO_MANY);
    Ok(())
}
