//! Units of length, by name.

pub(super) const FOOT: f64 = 0.3048;
pub(super) const US_FOOT: f64 = 1200.0 / 3937.0;

/// The metres in a unit of length, by any of the names that GDAL and ArcGIS give it.
pub(in crate::heights) fn metres_in(unit: &str) -> Option<f64> {
    let unit = unit.to_ascii_lowercase();
    let words = Vec::from_iter(unit.split(|letter: char| !letter.is_ascii_alphabetic()));
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    if has(&["ftus", "usft", "sft", "ussurveyfoot"]) {
        return Some(US_FOOT);
    } else if has(&["ft", "foot", "feet"]) {
        return Some(if has(&["us", "survey"]) { US_FOOT } else { FOOT });
    }
    words.iter().find_map(|word| {
        let word = word.strip_suffix('s').unwrap_or(word);
        let prefix = ["metre", "meter", "m"].iter().find_map(|name| word.strip_suffix(name));
        match prefix.unwrap_or(word) {
            "" if prefix.is_some() => Some(1.0),
            "k" | "kilo" if prefix.is_some() => Some(1e3),
            "d" | "deci" if prefix.is_some() => Some(1e-1),
            "c" | "centi" if prefix.is_some() => Some(1e-2),
            "m" | "milli" if prefix.is_some() => Some(1e-3),
            "masl" | "mamsl" => Some(1.0),
            "fathom" => Some(6.0 * FOOT),
            _ => None,
        }
    })
}

/// GDAL's name for a unit of height that has so many metres, if it is a common one.
pub(in crate::heights) fn name_of_unit(metres: f64) -> Option<&'static str> {
    let names = [("metre", 1.0), ("foot", FOOT), ("US survey foot", US_FOOT)];
    names.into_iter().find(|(_, size)| (size / metres - 1.0).abs() < 1e-9).map(|(name, _)| name)
}
