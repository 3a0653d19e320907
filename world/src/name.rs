//! The names that users give to the parts of a document.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::{Error, Result};

const LONGEST_NAME: usize = 200;

/// Any text of 1 to 200 characters will do.
pub(crate) fn require_name(of: &'static str, name: &str) -> Result<()> {
    match name.chars().count() {
        1..=LONGEST_NAME => Ok(()),
        length => Err(Error::InvalidName { of, length }),
    }
}

/// The keys under which two maps differ: first those that only the earlier has.
pub(crate) fn changed_keys<'a, K: Ord, V: PartialEq>(
    now: &'a Arc<BTreeMap<K, V>>,
    then: &'a Arc<BTreeMap<K, V>>,
) -> impl Iterator<Item = &'a K> {
    let gone = then.keys().filter(|key| !now.contains_key(key));
    let others = now.iter().filter(|&(key, value)| then.get(key) != Some(value));
    let all = gone.chain(others.map(|(key, _)| key));
    (!Arc::ptr_eq(now, then)).then_some(all).into_iter().flatten()
}

/// The first of `name`, `name~2`, `name~3` and so on that `is_free`.
pub(crate) fn free_name(name: &str, is_free: impl Fn(&str) -> bool) -> String {
    let numbered = (2u64..).map(|number| format!("{name}~{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| is_free(name)).unwrap_or_default()
}
