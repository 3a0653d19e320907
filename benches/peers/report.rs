//! Rows, the figures that they yield, and the table and JSON made of those.

use anyhow::Result;
use serde_json::{Value, json};

use crate::Inputs;

/// One line of the table: a comparison with a peer, and the ratio to reach.
pub struct Row {
    pub name: &'static str,
    pub peer: &'static str,
    pub unit: Unit,
    pub target: f64,
    /// Fails if a contender gives a wrong answer.
    pub measure: fn(&Inputs) -> Result<Vec<Case>>,
}

/// What a row's figures are counted in.
#[derive(Clone, Copy)]
pub enum Unit {
    /// Less is better.
    Cost(&'static str),
    /// More is better.
    Rate(&'static str),
}

/// Both contenders' figures for one input.
pub struct Case {
    label: String,
    ours: f64,
    peer: f64,
    judged: bool,
}

impl Case {
    /// A case that must reach the row's target.
    pub fn new(label: impl Into<String>, ours: f64, peer: f64) -> Self {
        Self { label: label.into(), ours, peer, judged: true }
    }

    /// The same case, shown for comparison and held to no target.
    pub fn aside(self) -> Self {
        Self { judged: false, ..self }
    }
}

impl Row {
    /// Above 1, Budwood is better.
    fn ratio(&self, case: &Case) -> f64 {
        match self.unit {
            Unit::Cost(_) => case.peer / case.ours,
            Unit::Rate(_) => case.ours / case.peer,
        }
    }

    fn unit_name(&self) -> &'static str {
        let (Unit::Cost(name) | Unit::Rate(name)) = self.unit;
        name
    }

    /// Prints a line for each case.
    pub fn print(&self, cases: &[Case]) {
        for case in cases {
            let ratio = self.ratio(case);
            let verdict = match (case.judged, ratio >= self.target) {
                (false, _) => String::new(),
                (true, true) => format!("{}x met", self.target),
                (true, false) => format!("{}x MISSED", self.target),
            };
            let [ours, peer, ratio] = [case.ours, case.peer, ratio].map(three_digits);
            let (unit, ratio) = (self.unit_name(), ratio + "x");
            print_line([self.name, &case.label, &ours, &peer, unit, self.peer, &ratio, &verdict]);
        }
    }

    /// The figures of the worst judged case, with every case's under `cases`.
    pub fn to_json(&self, cases: &[Case]) -> Value {
        let figures =
            |case: &Case| json!({"ours": case.ours, "peer": case.peer, "ratio": self.ratio(case)});
        let judged = cases.iter().filter(|case| case.judged);
        let worst = judged.min_by(|a, b| self.ratio(a).total_cmp(&self.ratio(b)));
        let worst = worst.expect("every row has a judged case");

        let mut row = figures(worst);
        row["target"] = self.target.into();
        row["met"] = (self.ratio(worst) >= self.target).into();
        row["unit"] = self.unit_name().into();
        row["cases"] = cases.iter().map(|case| (case.label.clone(), figures(case))).collect();
        row
    }
}

pub fn print_heading() {
    print_line(["row", "case", "ours", "peer", "unit", "against", "ratio", "target"]);
}

fn print_line([row, case, ours, peer, unit, against, ratio, target]: [&str; 8]) {
    let line = format!(
        "{row:<14} {case:<14} {ours:>8} {peer:>8} {unit:<10} {against:<12} {ratio:>7}  {target}"
    );
    println!("{}", line.trim_end());
}

fn three_digits(figure: f64) -> String {
    let decimals = (2.0 - figure.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{figure:.decimals$}")
}
