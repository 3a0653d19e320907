//! Why a command did not finish.

use std::fmt::{self, Display};
use std::path::Path;

pub(crate) type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// A message for the user, and the status to exit with.
#[derive(Debug)]
pub(crate) struct Failure {
    message: String,
    pub(crate) status: u8,
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), status: 1 }
    }

    /// Arguments that are each well formed, and do not go together.
    pub(crate) fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), status: 2 }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

/// Names the file that an error concerns.
pub(crate) trait FileContext<T> {
    /// Puts the file's name before the message, unless that starts with it already.
    fn in_file(self, file: &Path) -> Result<T>;
}

impl<T, E: Display> FileContext<T> for std::result::Result<T, E> {
    fn in_file(self, file: &Path) -> Result<T> {
        self.map_err(|error| {
            let name = format!("{}: ", file.display());
            let message = error.to_string();
            Failure::new(if message.starts_with(&name) { message } else { name + &message })
        })
    }
}
