//! Imports run one way. docs/architecture.md shows the layers that this holds the source to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};

const BINARIES: [&str; 5] = [
    "vord-wrap",
    "vord-hook",
    "vord-status",
    "vord-peers",
    "vord-history",
];

/// A module's path below its crate's root.
type Name = Vec<String>;

/// What one file refers to.
#[derive(Default)]
struct Module {
    /// The names that its `use` lines bring in, which others may import from it in turn.
    bindings: BTreeMap<String, Vec<String>>,
    paths: Vec<Vec<String>>,
}

impl Module {
    fn add_use(&mut self, mut path: Vec<String>, tree: &syn::UseTree) {
        let binding = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree);
            }
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use(path.clone(), item);
                }
                return;
            }
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(name) => {
                path.push(name.ident.to_string());
                &name.ident
            }
            syn::UseTree::Rename(name) => {
                path.push(name.ident.to_string());
                &name.rename
            }
        };
        self.bindings.insert(binding.to_string(), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            let names = path
                .segments
                .iter()
                .map(|segment| segment.ident.to_string());
            self.paths.push(names.collect());
        }
        visit::visit_path(self, path);
    }

    /// The only modules that are written inline are tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn read(folder: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let mut modules = BTreeMap::new();
        for entry in walkdir::WalkDir::new(&root) {
            let path: PathBuf = entry.unwrap().into_path();
            let relative = path.strip_prefix(&root).unwrap().to_str().unwrap();
            let Some(stem) = relative.strip_suffix(".rs") else {
                continue;
            };
            if stem.contains("tests") {
                continue;
            }
            let mut name: Name = stem.split('/').map(str::to_owned).collect();
            name.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str()));
            let source = std::fs::read_to_string(&path).unwrap();
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&source).unwrap());
            modules.insert(name, module);
        }
        Self(modules)
    }

    /// The module that defines what a path names, past any re-export.
    fn resolve(&self, from: &Name, path: &[String]) -> Name {
        let mut at = from.clone();
        for segment in path {
            let child = [&at[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ => match self.0[&at].bindings.get(segment) {
                    Some(bound) if bound[0] != *segment => return self.resolve(&at, bound),
                    _ => break,
                },
            }
        }
        at
    }

    /// Who imports whom among siblings, each with all that is below it.
    fn imports(&self) -> BTreeSet<(String, String)> {
        let mut imports = BTreeSet::new();
        for (from, module) in &self.0 {
            for path in &module.paths {
                let to = self.resolve(from, path);
                // A parent and its own children never differ.
                if let Some(fork) = from.iter().zip(&to).position(|(from, to)| from != to) {
                    imports.insert((from[..=fork].join("::"), to[..=fork].join("::")));
                }
            }
        }
        imports
    }
}

/// The imports that lie on a cycle, or between two.
fn cycles(mut imports: BTreeSet<(String, String)>) -> BTreeSet<(String, String)> {
    loop {
        let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
        let before = imports.len();
        imports.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if imports.len() == before {
            return imports;
        }
    }
}

/// The rows of the page's table under `heading`, each with the modules in its first cell.
fn layers(heading: &str) -> Vec<Vec<String>> {
    let page = include_str!("../docs/architecture.md");
    let lines = page.lines().skip_while(|line| *line != heading);
    let table = lines.skip_while(|line| !line.starts_with("|---")).skip(1);
    let mut layers = Vec::new();
    for row in table.take_while(|line| line.starts_with('|')) {
        let cell = row.split('|').nth(1).unwrap();
        let names = cell.split('`').skip(1).step_by(2);
        layers.push(
            names
                .map(|name| name.trim_end_matches('/').to_owned())
                .collect(),
        );
    }
    layers
}

#[test]
fn no_two_modules_import_each_other() {
    for folder in BINARIES.into_iter().chain(["shared"]) {
        assert_eq!(
            cycles(Crate::read(folder).imports()),
            BTreeSet::new(),
            "{folder}"
        );
    }
}

#[test]
fn a_cycle_is_found_through_others() {
    let import = |(from, to): (&str, &str)| (from.to_owned(), to.to_owned());
    let ring = [("a", "b"), ("b", "c"), ("c", "a")].map(import);
    let mut imports = BTreeSet::from(ring.clone());
    imports.extend([("above", "a"), ("c", "below")].map(import));
    assert_eq!(cycles(imports), BTreeSet::from(ring));
}

#[test]
fn every_module_is_in_the_pages_layers_and_imports_none_from_a_later_one() {
    for (folder, heading) in [
        ("shared", "### The library"),
        ("vord-wrap", "### The wrapper"),
    ] {
        let layers = layers(heading);
        let layer = |name: &str| {
            layers
                .iter()
                .position(|layer| layer.iter().any(|own| own == name))
        };
        let source = Crate::read(folder);
        for name in source.0.keys().filter_map(|name| name.first()) {
            assert!(layer(name).is_some(), "the page lacks {folder}/{name}");
        }
        let imports = source.imports();
        assert!(imports.len() > 10);
        for (from, to) in imports {
            assert!(layer(&from) >= layer(&to), "{folder}: {from} imports {to}");
        }
    }
}
