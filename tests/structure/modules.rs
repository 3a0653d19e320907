//! No modules import each other in a circle.
//!
//! A folder counts as one module to those beside it. A module that only re-exports an item of its
//! children does not import it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, ItemUse, UseTree, Visibility};

const ROOTS: [&str; 11] = [
    "bevy/src/lib.rs",
    "formats/src/lib.rs",
    "generators/src/lib.rs",
    "mesh/src/lib.rs",
    "render/src/lib.rs",
    "octree/src/lib.rs",
    "shaders/src/lib.rs",
    "src/bin/budwood/main.rs",
    "src/lib.rs",
    "vk/src/lib.rs",
    "world/src/lib.rs",
];

type Name = Vec<String>;

/// What one file says, outside its tests.
#[derive(Default)]
struct Module {
    children: Vec<String>,
    /// Each `use`, by the name that it brings in.
    aliases: BTreeMap<String, Name>,
    /// Each path in its code, and each `use` that is private.
    paths: BTreeSet<Name>,
}

impl Module {
    fn add_use(&mut self, mut path: Name, tree: &UseTree, is_private: bool) {
        let (item, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_private);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|it| self.add_use(path.clone(), it, is_private));
            }
            UseTree::Name(name) => (name.ident.to_string(), name.ident.to_string()),
            UseTree::Rename(name) => (name.ident.to_string(), name.rename.to_string()),
            UseTree::Glob(_) => ("*".into(), "*".into()),
        };
        path.push(item);
        self.paths.extend(is_private.then(|| path.clone()));
        self.aliases.insert(alias, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        let is_for_tests = |it: &Attribute| {
            it.meta.require_list().is_ok_and(|list| list.tokens.to_string() == "test")
        };
        if item.content.is_none() && !item.attrs.iter().any(is_for_tests) {
            self.children.push(item.ident.to_string());
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_use(Name::new(), &item.tree, matches!(item.vis, Visibility::Inherited));
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let name = Name::from_iter(path.segments.iter().map(|it| it.ident.to_string()));
        // A lone word in lower case is most often a variable.
        if name.len() > 1 || name[0].starts_with(char::is_uppercase) {
            self.paths.insert(name);
        }
        visit::visit_path(self, path);
    }
}

fn read(file: &Path, name: Name, modules: &mut BTreeMap<Name, Module>) {
    let mut module = Module::default();
    module.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
    for child in &module.children {
        let places = [format!("{child}.rs"), format!("{child}/mod.rs")];
        let file = places.iter().map(|it| file.with_file_name(it)).find(|it| it.exists());
        read(&file.unwrap(), [&name[..], std::slice::from_ref(child)].concat(), modules);
    }
    modules.insert(name, module);
}

/// The module that defines what `path` means in `from`, or `from` if that is another crate's.
fn home(modules: &BTreeMap<Name, Module>, from: &[String], path: &[String]) -> Name {
    let Some((first, rest)) = path.split_first() else { return from.to_vec() };
    let module = &modules[from];
    match (first.as_str(), module.aliases.get(first)) {
        ("crate", _) => home(modules, &[], rest),
        ("self", _) => home(modules, from, rest),
        ("super", _) => home(modules, &from[..from.len() - 1], rest),
        // A function may have the name of its module.
        (_, Some(alias)) if rest.is_empty() && alias.len() > 1 => home(modules, from, alias),
        _ if module.children.contains(first) => home(modules, &[from, &path[..1]].concat(), rest),
        (_, Some(alias)) if alias[0] != *first => home(modules, from, &[alias, rest].concat()),
        _ => from.to_vec(),
    }
}

/// The imports that lie on a circle, or between two.
fn circles(root: &Path) -> BTreeSet<[Name; 2]> {
    let mut modules = BTreeMap::new();
    let mut imports = BTreeSet::new();
    read(root, Name::new(), &mut modules);
    for (name, module) in &modules {
        let homes = module.paths.iter().map(|path| home(&modules, name, path));
        for other in homes.filter(|other| other != name) {
            let common = name.iter().zip(&other).take_while(|(a, b)| a == b).count();
            imports.insert([name, &other].map(|it| it[..it.len().min(common + 1)].to_vec()));
        }
    }
    // Seen from beside it, a folder is one node; from inside, its own file is another.
    let level = |[from, to]: &[Name; 2]| from.len().max(to.len());
    loop {
        let before = imports.clone();
        imports.retain(|it| {
            let peers = || before.iter().filter(|other| level(other) == level(it));
            peers().any(|other| other[1] == it[0]) && peers().any(|other| other[0] == it[1])
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let found = ROOTS.map(|root| (root, circles(&checkout.join(root))));
    assert!(found.iter().all(|(_, circles)| circles.is_empty()), "{found:?}");
}

#[test]
fn a_circle_is_found_through_a_folder_and_a_re_export() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("a")).unwrap();
    for (file, text) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::A;"),
        ("a/mod.rs", "mod inner; pub use inner::A;"),
        ("a/inner.rs", "pub struct A(crate::b::B);"),
        ("b.rs", "use crate::A; pub struct B(Box<A>);"),
        ("c.rs", "use crate::{A, b::B};"),
    ] {
        fs::write(folder.path().join(file), text).unwrap();
    }
    let found = circles(&folder.path().join("lib.rs"));
    assert!(found.iter().map(|it| it.concat().concat()).eq(["ab", "ba"]), "{found:?}");
}
