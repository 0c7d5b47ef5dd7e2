//! Markdown tables: in columns where they fit, else one record after another. No cell is cut.

use crate::text::{Line, look};
use pulldown_cmark::Alignment;

const SEPARATOR: &str = " │ ";
const SEPARATOR_WIDTH: usize = 3;
/// A column that has to wrap is unreadable below this.
const NARROWEST: usize = 14;

pub struct Table {
    alignments: Vec<Alignment>,
    /// Each with its line in the file. The first is the head.
    rows: Vec<(usize, Vec<Line>)>,
}

impl Table {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, rows: Vec::new() }
    }

    pub fn start_row(&mut self, source_line: usize) {
        self.rows.push((source_line, Vec::new()));
    }

    pub fn add_cell(&mut self, cell: Line) {
        let emphasis = if self.rows.len() == 1 { look::STRONG } else { look::PLAIN };
        if let Some((_, cells)) = self.rows.last_mut() {
            cells.push(cell.restyled(|style| style.patch(emphasis)));
        }
    }

    /// Cells past the last column join it.
    pub fn extend_row(&mut self, surplus: &Line) {
        if let Some(cell) = self.rows.last_mut().and_then(|(_, cells)| cells.last_mut()) {
            cell.append(surplus);
        }
    }

    pub fn lay_out(self, width: usize) -> Vec<(usize, Line)> {
        match self.column_widths(width) {
            Some(widths) => self.in_columns(&widths),
            None => self.in_records(),
        }
    }

    /// Narrow columns keep their width and the wide ones share the rest.
    fn column_widths(&self, width: usize) -> Option<Vec<usize>> {
        let natural = |column: usize| {
            self.rows.iter().filter_map(|(_, cells)| cells.get(column)).map(Line::width).max()
        };
        let mut widths: Vec<usize> =
            (0..self.alignments.len()).map(|column| natural(column).unwrap_or(0).max(2)).collect();
        let mut room = width.checked_sub(SEPARATOR_WIDTH * widths.len().checked_sub(1)?)?;
        let mut order: Vec<usize> = (0..widths.len()).collect();
        order.sort_by_key(|&column| widths[column]);
        for (placed, &column) in order.iter().enumerate() {
            let share = room / (order.len() - placed);
            if share < widths[column].min(NARROWEST) {
                return None;
            }
            widths[column] = widths[column].min(share);
            room -= widths[column];
        }
        Some(widths)
    }

    fn in_columns(self, widths: &[usize]) -> Vec<(usize, Line)> {
        let rule = widths.iter().map(|width| "─".repeat(*width)).collect::<Vec<_>>().join("─┼─");
        let mut cells = self.rows.iter().flat_map(|(_, cells)| cells.iter().zip(widths));
        let wraps = cells.any(|(cell, width)| cell.width() > *width);
        let mut lines = Vec::new();
        for (index, (number, cells)) in self.rows.into_iter().enumerate() {
            if index == 1 || index > 1 && wraps {
                lines.push((0, Line::new(&rule, look::FAINT)));
            }
            let wrapped: Vec<Vec<Line>> =
                cells.into_iter().zip(widths).map(|(cell, width)| cell.wrap(*width)).collect();
            for part in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
                let mut line = Line::default();
                for (column, cell) in wrapped.iter().enumerate() {
                    let text = cell.get(part).cloned().unwrap_or_default();
                    let spare = widths[column].saturating_sub(text.width());
                    let before = match self.alignments[column] {
                        Alignment::Right => spare,
                        Alignment::Center => spare / 2,
                        _ => 0,
                    };
                    line.push(if column == 0 { "" } else { SEPARATOR }, look::FAINT);
                    line.append(&Line::default().padded(before).then(&text).padded(widths[column]));
                }
                lines.push((number, line));
            }
        }
        lines
    }

    fn in_records(self) -> Vec<(usize, Line)> {
        let mut rows = self.rows.into_iter();
        let (head_line, head) = rows.next().unwrap_or_default();
        let join = |line: Line, cell: &Line| {
            let separator = if line.is_empty() { "" } else { SEPARATOR };
            line.with(separator, look::FAINT).then(cell)
        };
        let mut lines = vec![(head_line, head.iter().fold(Line::default(), join))];
        let label = |cell: &Line| Line::new(cell.to_string(), look::FAINT).cut(NARROWEST * 2);
        let labels: Vec<Line> = head.iter().map(label).collect();
        for (number, cells) in rows {
            lines.push((0, Line::new("────", look::FAINT)));
            for (cell, label) in cells.iter().zip(&labels).filter(|(cell, _)| !cell.is_empty()) {
                lines.push((number, label.clone().with(": ", look::FAINT).then(cell)));
            }
        }
        lines
    }
}
