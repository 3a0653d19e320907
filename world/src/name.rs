//! The names that users give to the parts of a document.

use crate::error::{Error, Result};

const LONGEST_NAME: usize = 200;

/// Any text of 1 to 200 characters will do.
pub(crate) fn require_name(of: &'static str, name: &str) -> Result<()> {
    match name.chars().count() {
        1..=LONGEST_NAME => Ok(()),
        length => Err(Error::InvalidName { of, length }),
    }
}

/// What something is called while its name is taken: `name`, then `name~2`, `name~3` and so on.
pub(crate) fn aliases(name: &str) -> impl Iterator<Item = String> {
    (0..).map(|attempt| alias(name, attempt))
}

/// One of the [`aliases`], counted from 0. A long name is cut to leave room for the number.
pub(crate) fn alias(name: &str, attempt: u64) -> String {
    if attempt == 0 {
        return name.into();
    }
    let suffix = format!("~{}", attempt + 1);
    name.chars().take(LONGEST_NAME - suffix.len()).chain(suffix.chars()).collect()
}
