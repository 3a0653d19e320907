//! Unrelated values get a binding each, and are not packed into a tuple to save a line.

use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Local, Pat};

/// Counts each `let (a, b) = (x, y)`, and each argument `(a, b): (A, B)`.
#[derive(Default)]
struct Tuples(usize);

impl Visit<'_> for Tuples {
    fn visit_local(&mut self, local: &Local) {
        let is_literal = local.init.as_ref().is_some_and(|it| matches!(*it.expr, Expr::Tuple(_)));
        // With `else`, the tuple tests several patterns at once.
        let can_fail = local.init.as_ref().is_some_and(|it| it.diverge.is_some());
        self.0 += usize::from(matches!(local.pat, Pat::Tuple(_)) && is_literal && !can_fail);
        visit::visit_local(self, local);
    }

    fn visit_fn_arg(&mut self, argument: &FnArg) {
        let FnArg::Typed(typed) = argument else { return };
        let is_spelled_out = matches!(*typed.ty, syn::Type::Tuple(_));
        self.0 += usize::from(matches!(*typed.pat, Pat::Tuple(_)) && is_spelled_out);
    }
}

fn tuples(source: &str) -> usize {
    let mut tuples = Tuples::default();
    tuples.visit_file(&syn::parse_file(source).unwrap());
    tuples.0
}

fn sources(path: &Path) -> Vec<PathBuf> {
    let name = path.file_name().unwrap().to_string_lossy();
    if !path.is_dir() {
        return Vec::from_iter(name.ends_with(".rs").then(|| path.to_owned()));
    }
    let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let is_ours = |path: &PathBuf| !path.ends_with("target") && !path.ends_with(".git");
    entries.filter(is_ours).flat_map(|path| sources(&path)).collect()
}

#[test]
fn no_source_packs_values_into_a_tuple() {
    let mut files = sources(Path::new(env!("CARGO_MANIFEST_DIR")));
    assert!(files.len() > 100);
    files.retain(|file| tuples(&fs::read_to_string(file).unwrap()) > 0);
    assert!(files.is_empty(), "{files:?}");
}

#[test]
fn packed_values_are_found_and_a_returned_pair_is_not() {
    assert_eq!(tuples("fn f((a, b): (u8, u8)) { let (c, d) = (a, b); let (e, g) = pair(); }"), 2);
}
