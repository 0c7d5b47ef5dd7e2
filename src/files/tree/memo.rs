//! What has been worked out for a path, shared by all workers.

use super::locked;
use foldhash::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex};

pub struct Memo<T>(Mutex<HashMap<OsString, Arc<T>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Memo<T> {
    pub fn known(&self, path: &Path) -> Option<Arc<T>> {
        locked(&self.0).get(path.as_os_str()).cloned()
    }

    pub fn keep(&self, path: &Path, value: T) -> Arc<T> {
        let (key, value) = (path.into(), Arc::new(value));
        locked(&self.0).insert(key, value.clone());
        value
    }

    /// Two workers may both call `make`. One that waited instead could be one that `make` needs.
    pub fn get(&self, path: &Path, make: impl FnOnce() -> T) -> Arc<T> {
        self.known(path).unwrap_or_else(|| self.keep(path, make()))
    }
}
