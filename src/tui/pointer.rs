//! The row of the page that is pointed at, and the part that `x` refuses there.

use super::app::{App, Pane};
use crate::actions::Target;
use crate::content::Part;
use crate::pages::Row;
use crate::resolver::ItemId;
use std::sync::Arc;

impl App {
    fn row_at_the_pointer(&self) -> Option<(usize, &Row)> {
        let position = *self.file_rows().get(self.reader.file_cursor)?;
        let is_in_view =
            position.checked_sub(self.reader.scroll)? < self.layout().text.height.into();
        (is_in_view && self.pane == Pane::Reader)
            .then_some((position, self.page()?.rows.get(position)?))
    }

    /// An item's page opens on its first effect, and `x` there must still reject the item.
    pub fn awaits_pointing(&self) -> bool {
        let is_on_a_part = self.row_at_the_pointer().is_some_and(|(_, row)| !row.parts.is_empty());
        is_on_a_part && !self.reader.has_pointed && !self.is_on_the_overview()
    }

    pub fn pointed_row(&self) -> Option<usize> {
        self.row_at_the_pointer().filter(|_| !self.awaits_pointing()).map(|(position, _)| position)
    }

    pub fn is_on_a_part(&self) -> bool {
        !self.pointed_parts().is_empty()
    }

    /// One target for each item that has a part on the row.
    pub fn pointed_parts(&self) -> Vec<Target> {
        let page = self.page().filter(|_| self.list.marked.is_empty());
        let Some((page, row)) = page.zip(self.pointed_row()) else { return Vec::new() };
        let target = |parts: &[(ItemId, Arc<Part>)]| {
            let item = match self.is_on_the_overview() {
                true => self.list.catalog.as_ref()?.item(&parts[0].0)?,
                false => &self.reading()?.item,
            };
            let parts = parts.iter().map(|(_, part)| (part.name.clone(), part.kind)).collect();
            Some(Target { parts, ..Target::of(item) })
        };
        page.rows[row].parts.chunk_by(|a, b| a.0 == b.0).filter_map(target).collect()
    }
}
