//! Takes many items through the same steps, so that each of git's files is written once for all.
//! An item that fails a step keeps its error, and is left out of the later ones.

use anyhow::{Result, anyhow};

/// For a result that several items depend on.
pub fn shared<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}

pub fn one_by_one<T>(items: &mut [Result<T>], mut step: impl FnMut(usize, &T) -> Result<()>) {
    for (position, item) in items.iter_mut().enumerate() {
        if let Ok(Err(error)) = item.as_ref().map(|it| step(position, it)) {
            *item = Err(error);
        }
    }
}

/// `step` gets at least one item. If it fails, they all do.
pub fn together<T>(items: &mut [Result<T>], step: impl FnOnce(&[&T]) -> Result<()>) {
    let left = Vec::from_iter(items.iter().flatten());
    let result = if left.is_empty() { Ok(()) } else { step(&left) };
    one_by_one(items, |_, _| shared(&result).copied());
}
