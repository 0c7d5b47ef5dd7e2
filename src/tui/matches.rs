//! A search within the selected item, and where in its matches the user is.

#[derive(Default)]
pub struct Search {
    pub text: String,
    pub is_awaited: bool,
    pub matches: Vec<(String, usize)>,
    pub at: usize,
}

impl Search {
    /// The word that the renderer is to look for.
    pub fn awaited(&self) -> Option<String> {
        self.is_awaited.then(|| self.text.clone())
    }

    pub fn has_matches(&self) -> bool {
        !self.matches.is_empty()
    }
}
