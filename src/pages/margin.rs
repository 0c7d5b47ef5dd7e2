//! What open quotes and list items put before each row.

use crate::text::Line;

struct Indent {
    /// Before its first row, until that is written.
    first: Option<Line>,
    rest: Line,
}

/// Nesting is unbounded, so past a width it is only counted.
pub struct Margin {
    indents: Vec<Indent>,
    beyond: usize,
    widest: usize,
}

impl Margin {
    pub fn new(widest: usize) -> Self {
        Self { indents: Vec::new(), beyond: 0, widest }
    }

    pub fn is_nested(&self) -> bool {
        !self.indents.is_empty() || self.is_full()
    }

    pub fn is_full(&self) -> bool {
        self.beyond > 0
    }

    /// Whether the innermost quote or item has no row yet.
    pub fn awaits_a_row(&self) -> bool {
        !self.is_full() && self.indents.last().is_some_and(|indent| indent.first.is_some())
    }

    pub fn width(&self) -> usize {
        self.indents.iter().map(|indent| indent.rest.width()).sum()
    }

    /// Hands the marker back if there is no room for it.
    pub fn open(&mut self, first: Line, rest: Line) -> Option<Line> {
        if self.is_full() || self.width() + rest.width() > self.widest {
            self.beyond += 1;
            return Some(first);
        }
        self.indents.push(Indent { first: Some(first), rest });
        None
    }

    pub fn close(&mut self) {
        match self.beyond {
            0 => _ = self.indents.pop(),
            _ => self.beyond -= 1,
        }
    }

    /// For a row that continues what is open.
    pub fn continued(&self) -> Line {
        self.indents.iter().fold(Line::default(), |margin, indent| margin.then(&indent.rest))
    }

    /// For a new row, with each marker that is still due.
    pub fn take_start(&mut self) -> Line {
        self.indents.iter_mut().fold(Line::default(), |margin, indent| {
            margin.then(indent.first.take().as_ref().unwrap_or(&indent.rest))
        })
    }
}
