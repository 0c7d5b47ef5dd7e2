//! The row of the page that is pointed at, and the part that `x` refuses there.

use super::app::{App, Pane};
use crate::content::Part;
use crate::pages::Row;
use crate::resolver::Item;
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
        let is_on_a_part = self.row_at_the_pointer().is_some_and(|(_, row)| row.part.is_some());
        is_on_a_part && !self.reader.has_pointed && !self.is_on_the_overview()
    }

    pub fn pointed_row(&self) -> Option<usize> {
        self.row_at_the_pointer().filter(|_| !self.awaits_pointing()).map(|(position, _)| position)
    }

    pub fn pointed_part(&self) -> Option<(&Arc<Item>, &Arc<Part>)> {
        let page = self.page().filter(|_| self.list.marked.is_empty())?;
        let item = match self.is_on_the_overview() {
            true => self.list.all().get(*page.leads_to_items.get(self.reader.file_cursor)?)?,
            false => &self.reading()?.item,
        };
        Some((item, page.rows[self.pointed_row()?].part.as_ref()?))
    }
}
