//! The names that users give to the parts of a document, and those that a part takes if its own is taken.

use crate::error::{Error, Result};

const MAX_NAME_CHARS: usize = 200;

/// What is under a name, to something that looks for its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occupant {
    Nobody,
    Itself,
    Another,
}

impl Occupant {
    pub(crate) fn of<T>(found: Option<T>, is_itself: impl FnOnce(T) -> bool) -> Self {
        found.map_or(Self::Nobody, |it| if is_itself(it) { Self::Itself } else { Self::Another })
    }
}

/// Any text of 1 to 200 characters will do.
pub(crate) fn require_name(of: &'static str, name: &str) -> Result<()> {
    match name.chars().count() {
        1..=MAX_NAME_CHARS => Ok(()),
        length => Err(Error::InvalidName { of, length }),
    }
}

/// The name some steps along the row `name`, `name~2`, `name~3`, from wherever in it `name` is. A long
/// name is cut to leave room for its number. `None` before the row's start.
pub(crate) fn alias(name: &str, steps: i64) -> Option<String> {
    let numbered = name.rsplit_once('~').and_then(|(stem, digits)| {
        let number =
            digits.parse::<u32>().ok().filter(|it| *it >= 2 && it.to_string() == digits)?;
        (!stem.is_empty()).then_some((stem, number))
    });
    let (stem, number) = numbered.unwrap_or((name, 1));
    match i64::from(number) + steps {
        _ if steps == 0 => Some(name.into()),
        ..1 => None,
        1 => Some(stem.into()),
        number => {
            let suffix = format!("~{number}");
            Some(stem.chars().take(MAX_NAME_CHARS - suffix.len()).chain(suffix.chars()).collect())
        }
    }
}

/// Where in a row of aliases something belongs, as steps from its own name. That is its own if it can be,
/// or else an earlier one that it has already, as it does when it comes back from a world that renamed
/// it; or else the first later one that is free or that it has.
pub(crate) fn find_place(mut occupant: impl FnMut(i64) -> Result<Occupant>) -> Result<i64> {
    if occupant(0)? != Occupant::Another {
        return Ok(0);
    }
    for steps in (i64::MIN..0).rev() {
        match occupant(steps)? {
            Occupant::Itself => return Ok(steps),
            Occupant::Nobody => break,
            Occupant::Another => {}
        }
    }
    let mut steps = 1;
    while occupant(steps)? == Occupant::Another {
        steps += 1;
    }
    Ok(steps)
}

/// The name that [`find_place`] chooses.
pub(crate) fn find_name(
    name: &str,
    mut occupant: impl FnMut(&str) -> Result<Occupant>,
) -> Result<String> {
    let steps =
        find_place(|steps| alias(name, steps).map_or(Ok(Occupant::Nobody), |it| occupant(&it)))?;
    Ok(alias(name, steps).unwrap_or_default())
}
