//! Rows, the figures that they yield, and the table and JSON made of those.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::workload::{Input, Workload};

/// One line of the table: a comparison with a peer, and the ratios to reach.
pub struct Row {
    pub name: &'static str,
    pub peer: &'static str,
    pub unit: Unit,
    /// The ratio to reach on the terrain, and the floor on every other input.
    pub targets: [f64; 2],
    pub inputs: &'static [Input],
    /// Fails if a contender gives a wrong answer.
    pub measure: fn(&Workload) -> Result<Vec<Case>>,
}

impl Row {
    /// What most rows have in common.
    pub const fn new(name: &'static str, measure: fn(&Workload) -> Result<Vec<Case>>) -> Self {
        let inputs = &[Input::Terrain, Input::Ore, Input::Tenfold, Input::File];
        Self { name, peer: "OpenVDB", unit: Unit::Cost("ms"), targets: [1.0; 2], inputs, measure }
    }

    /// Above 1, Budwood is better.
    pub fn ratio(&self, case: &Case) -> f64 {
        match self.unit {
            Unit::Cost(_) => case.peer / case.ours,
            Unit::Rate(_) => case.ours / case.peer,
        }
    }

    /// The lowest ratio on the terrain, and the lowest on any input. Without the terrain, both are the latter.
    pub fn lowest(&self, cases: &[Case]) -> [f64; 2] {
        let lowest = |needs_terrain: bool| {
            let counts = |case: &&Case| case.is_judged && (case.is_on_terrain || !needs_terrain);
            cases.iter().filter(counts).map(|case| self.ratio(case)).reduce(f64::min)
        };
        let worst = lowest(false).unwrap_or(f64::NAN);
        [lowest(true).unwrap_or(worst), worst]
    }

    fn target_of(&self, case: &Case) -> f64 {
        self.targets[usize::from(!case.is_on_terrain)]
    }

    fn unit_name(&self) -> &'static str {
        let (Unit::Cost(name) | Unit::Rate(name)) = self.unit;
        name
    }

    fn print(&self, case: &Case) {
        let ratio = self.ratio(case);
        let target = self.target_of(case);
        let verdict = match (case.is_judged, ratio >= target) {
            (false, _) => String::new(),
            (true, true) => format!("{target}x met"),
            (true, false) => format!("{target}x MISSED"),
        };
        let [ours, peer, ratio] = [case.ours, case.peer, ratio].map(three_digits);
        let unit = self.unit_name();
        let ratio = ratio + "x";
        print_line([self.name, &case.label, &ours, &peer, unit, self.peer, &ratio, &verdict]);
    }

    fn to_json(&self, cases: &[Case]) -> Value {
        let figures =
            |case: &Case| json!({"ours": case.ours, "peer": case.peer, "ratio": self.ratio(case)});
        let [ratio, worst] = self.lowest(cases);
        let [target, floor] = self.targets;
        json!({
            "ratio": ratio,
            "worst": worst,
            "target": target,
            "floor": floor,
            "met": ratio >= target && worst >= floor,
            "peer": self.peer,
            "unit": self.unit_name(),
            "cases": Value::from_iter(cases.iter().map(|case| (case.label.clone(), figures(case)))),
        })
    }
}

/// What a row's figures are counted in.
#[derive(Clone, Copy)]
pub enum Unit {
    /// Less is better.
    Cost(&'static str),
    /// More is better.
    Rate(&'static str),
}

/// Both contenders' figures for one piece of work.
pub struct Case {
    label: String,
    ours: f64,
    peer: f64,
    is_judged: bool,
    is_on_terrain: bool,
}

impl Case {
    /// A row's only case on a workload: Budwood's figure, and the peer's.
    pub fn only(figures: [f64; 2]) -> Vec<Self> {
        vec![Self::new("", figures)]
    }

    pub fn new(label: impl Into<String>, [ours, peer]: [f64; 2]) -> Self {
        Self { label: label.into(), ours, peer, is_judged: true, is_on_terrain: false }
    }

    /// The same case, shown for comparison and held to no target.
    pub fn aside(self) -> Self {
        Self { is_judged: false, ..self }
    }
}

/// Some rows, with their cases so far.
pub struct Table(pub Vec<(&'static Row, Vec<Case>)>);

impl Table {
    pub fn new(rows: impl Iterator<Item = &'static Row>) -> Self {
        print_line(["row", "case", "ours", "peer", "unit", "against", "ratio", "target"]);
        Self(rows.map(|row| (row, Vec::new())).collect())
    }

    /// Measures every row that applies to a workload, and prints a line for each case.
    pub fn measure(&mut self, workload: &Workload) -> Result<()> {
        for (row, cases) in &mut self.0 {
            if !row.inputs.contains(&workload.input) {
                continue;
            }
            let place = || format!("row {} on {}", row.name, workload.name);
            for mut case in (row.measure)(workload).with_context(place)? {
                let comma = if case.label.is_empty() { "" } else { ", " };
                case.label = format!("{}{comma}{}", workload.name, case.label);
                case.is_on_terrain = workload.input == Input::Terrain;
                row.print(&case);
                cases.push(case);
            }
        }
        Ok(())
    }

    pub fn to_json(&self) -> Value {
        self.0.iter().map(|(row, cases)| (row.name, row.to_json(cases))).collect()
    }
}

fn print_line([row, case, ours, peer, unit, against, ratio, target]: [&str; 8]) {
    let line = format!(
        "{row:<15} {case:<44} {ours:>7} {peer:>7} {unit:<9} {against:<13} {ratio:>6}  {target}"
    );
    println!("{}", line.trim_end());
}

pub fn three_digits(figure: f64) -> String {
    let decimals = (2.0 - figure.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{figure:.decimals$}")
}
