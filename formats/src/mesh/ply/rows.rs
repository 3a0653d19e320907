//! The rows of a PLY file, alike for text and binary.

use super::header::Element;
use crate::error::{Problem, Result};
use crate::scalar::{ByteOrder, Scalar};
use crate::text::{Line, Lines};

/// A cursor over the data, which holds the latest row.
#[derive(Clone)]
pub(super) struct Rows<'a> {
    source: RowSource<'a>,
    values: Vec<f64>,
    /// Where each column starts among the values, and where the last ends.
    starts: Vec<usize>,
}

#[derive(Clone)]
enum RowSource<'a> {
    Text { lines: Lines<'a>, line: Option<Line<'a>> },
    Binary { file: &'a [u8], order: ByteOrder, row: usize, next: usize },
}

impl<'a> Rows<'a> {
    /// The rows of `file`, whose header `lines` has just passed.
    pub(super) fn new(file: &'a [u8], lines: Lines<'a>, order: Option<ByteOrder>) -> Self {
        let start = file.len() - lines.rest().len();
        let source = match order {
            Some(order) => RowSource::Binary { file, order, row: start, next: start },
            None => RowSource::Text { lines, line: None },
        };
        Self { source, values: Vec::new(), starts: Vec::new() }
    }

    /// Reads each row of `element`, and passes it to `visit`.
    pub(super) fn each(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&Self) -> Result<()>,
    ) -> Result<()> {
        let count = if element.properties.is_empty() { 0 } else { element.count };
        (0..count).try_for_each(|nth| self.read(element, nth).and_then(|()| visit(self)))
    }

    /// The value in a column that is no list.
    pub(super) fn value(&self, column: usize) -> f64 {
        self.values[self.starts[column]]
    }

    pub(super) fn list(&self, column: usize) -> &[f64] {
        &self.values[self.starts[column]..self.starts[column + 1]]
    }

    /// An error at this row.
    pub(super) fn error(&self, problem: String) -> Problem {
        match &self.source {
            RowSource::Text { line: Some(line), .. } => line.error(problem),
            RowSource::Text { line: None, .. } => Problem::Invalid(problem),
            RowSource::Binary { row, .. } => Problem::malformed(*row, problem),
        }
    }

    fn read(&mut self, element: &Element, nth: u64) -> Result<()> {
        match &mut self.source {
            RowSource::Text { lines, line } => {
                let wanted = || format!("{} {} of {}", element.name, nth + 1, element.count);
                let next = lines.find(|line| !line.is_done());
                *line = Some(next.ok_or_else(|| lines.truncated(wanted()))?);
            }
            RowSource::Binary { row, next, .. } => *row = *next,
        }
        self.values.clear();
        self.starts.clear();
        for property in &element.properties {
            self.starts.push(self.values.len());
            let length = property.length.map_or(Ok(1.0), |scalar| self.number(scalar))?;
            if length < 0.0 || length.fract() != 0.0 {
                return Err(self.error(format!("a list has the length {length}")));
            }
            for _ in 0..length as u64 {
                let value = self.number(property.scalar)?;
                self.values.push(value);
            }
        }
        self.starts.push(self.values.len());
        match &self.source {
            RowSource::Text { line: Some(line), .. } if !line.is_done() => {
                Err(line.unexpected(line.clone().next(), "no more values than the header declares"))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn number(&mut self, scalar: Scalar) -> Result<f64> {
        let number = match &mut self.source {
            RowSource::Text { line, .. } => {
                let number = line.as_mut().map(Line::any_number).transpose()?;
                // As text and in binary, the same declared number gives the same mesh.
                number.map(
                    |number| if scalar == Scalar::F32 { f64::from(number as f32) } else { number },
                )
            }
            RowSource::Binary { file, order, next, .. } => {
                let bytes = file.get(*next..*next + scalar.width());
                *next += scalar.width();
                bytes.map(|bytes| scalar.decode(bytes, *order))
            }
        };
        number.ok_or_else(|| self.error("the file is truncated, inside a row".into()))
    }
}
