//! Which source files of a crate use items of which others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, UseTree, Visibility};

/// For each file, the other files that define the items that it names.
pub type Imports = BTreeMap<PathBuf, BTreeSet<PathBuf>>;
type Segments = Vec<String>;

/// Ends the search when `use` lines lead back to themselves, as `use name::name;` does.
const MOST_REEXPORTS: usize = 8;

#[derive(Default)]
struct Module {
    file: PathBuf,
    parent: usize,
    children: BTreeMap<String, usize>,
    defined: BTreeSet<String>,
    /// The names that `use` brings in, with their paths. A glob has the name `*`.
    imported: Vec<(String, Segments)>,
    mentioned: BTreeSet<Segments>,
}

/// What a path leads to. Both hold the index of a module.
#[derive(Clone, Copy)]
enum Resolved {
    Module(usize),
    ItemIn(usize),
}

/// The root module is the first.
struct Crate(Vec<Module>);

pub fn of_crate(root_file: &Path) -> Imports {
    let mut tree = Crate(Vec::new());
    tree.add_module(0, root_file, root_file.parent().unwrap(), &parse(root_file));
    let mut imports = Imports::new();
    for (index, module) in tree.0.iter().enumerate() {
        let used = imports.entry(module.file.clone()).or_default();
        for path in &module.mentioned {
            for target in tree.resolve(index, path, 0) {
                if let Resolved::ItemIn(owner) = target
                    && tree.0[owner].file != module.file
                {
                    used.insert(tree.0[owner].file.clone());
                }
            }
        }
    }
    imports
}

/// Each largest group of files that all lead to each other, with the imports inside the group.
pub fn circles(imports: &Imports) -> BTreeSet<Imports> {
    let reachable: Imports = imports
        .keys()
        .map(|file| (file.clone(), reachable_from(file, imports)))
        .collect();
    let mut circles = BTreeSet::new();
    for (file, reached) in &reachable {
        let group: BTreeSet<_> = reached
            .iter()
            .filter(|other| reachable[*other].contains(file))
            .cloned()
            .collect();
        if !group.is_empty() {
            circles.insert(
                group
                    .iter()
                    .map(|member| (member.clone(), &imports[member] & &group))
                    .collect(),
            );
        }
    }
    circles
}

fn reachable_from(file: &Path, imports: &Imports) -> BTreeSet<PathBuf> {
    let mut reached = BTreeSet::new();
    let mut waiting: Vec<_> = imports[file].iter().collect();
    while let Some(next) = waiting.pop() {
        if reached.insert(next.clone()) {
            waiting.extend(&imports[next]);
        }
    }
    reached
}

fn parse(file: &Path) -> Vec<Item> {
    let source =
        fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    syn::parse_file(&source)
        .unwrap_or_else(|error| panic!("{}: {error}", file.display()))
        .items
}

impl Crate {
    /// `folder` holds the files of the module's children.
    fn add_module(&mut self, parent: usize, file: &Path, folder: &Path, items: &[Item]) -> usize {
        let index = self.0.len();
        self.0.push(Module {
            file: file.into(),
            parent,
            ..Module::default()
        });
        for item in items {
            let (attributes, name) = attributes_and_name(item);
            if is_test_code(attributes) {
                continue;
            }
            let Item::Mod(child) = item else {
                self.0[index].defined.extend(name.map(ToString::to_string));
                self.0[index].visit_item(item);
                continue;
            };
            let child_folder = folder.join(child.ident.to_string());
            let child_index = if let Some((_, items)) = &child.content {
                self.add_module(index, file, &child_folder, items)
            } else {
                let beside = child_folder.with_extension("rs");
                let child_file = if beside.exists() {
                    beside
                } else {
                    child_folder.join("mod.rs")
                };
                self.add_module(index, &child_file, &child_folder, &parse(&child_file))
            };
            self.0[index]
                .children
                .insert(child.ident.to_string(), child_index);
        }
        index
    }

    /// A module and a function may share a name, so a path can have several targets. One to another
    /// crate has none.
    fn resolve(&self, from: usize, path: &[String], reexports: usize) -> Vec<Resolved> {
        let mut targets = vec![Resolved::Module(from)];
        for name in path {
            let modules = targets.iter().filter_map(|target| match target {
                Resolved::Module(module) => Some(*module),
                Resolved::ItemIn(_) => None,
            });
            let modules: Vec<_> = modules.collect();
            if modules.is_empty() {
                break;
            }
            targets = modules
                .into_iter()
                .flat_map(|module| self.look_up(module, name, reexports))
                .collect();
        }
        targets
    }

    fn look_up(&self, index: usize, name: &str, reexports: usize) -> Vec<Resolved> {
        let module = &self.0[index];
        match name {
            "crate" => return vec![Resolved::Module(0)],
            "super" => return vec![Resolved::Module(module.parent)],
            "self" => return vec![Resolved::Module(index)],
            _ if reexports > MOST_REEXPORTS => return Vec::new(),
            _ => {}
        }
        let mut targets = Vec::new();
        if let Some(&child) = module.children.get(name) {
            targets.push(Resolved::Module(child));
        }
        if module.defined.contains(name) {
            targets.push(Resolved::ItemIn(index));
        }
        for (_, path) in module
            .imported
            .iter()
            .filter(|(imported, _)| imported == name)
        {
            targets.extend(self.resolve(index, path, reexports + 1));
        }
        if targets.is_empty() {
            for (_, glob) in module
                .imported
                .iter()
                .filter(|(imported, _)| imported == "*")
            {
                let path = [glob.as_slice(), &[name.to_owned()]].concat();
                targets.extend(self.resolve(index, &path, reexports + 1));
            }
        }
        targets
    }
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Segments, is_mention: bool) {
        let name = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_mention);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(tree, path.clone(), is_mention);
                }
                return;
            }
            UseTree::Name(leaf) => {
                if leaf.ident != "self" {
                    path.push(leaf.ident.to_string());
                }
                path[path.len() - 1].clone()
            }
            UseTree::Rename(leaf) => {
                path.push(leaf.ident.to_string());
                leaf.rename.to_string()
            }
            UseTree::Glob(_) => "*".into(),
        };
        if is_mention {
            self.mentioned.insert(path.clone());
        }
        self.imported.push((name, path));
    }

    /// The arguments of a macro have no grammar, so every run of words joined by `::` is taken for
    /// a path.
    fn add_paths_in(&mut self, tokens: TokenStream) {
        let mut path = Segments::new();
        let mut punctuation = String::new();
        for token in tokens {
            match token {
                TokenTree::Punct(mark) => {
                    punctuation.push(mark.as_char());
                    continue;
                }
                TokenTree::Ident(word) if punctuation == "::" => path.push(word.to_string()),
                TokenTree::Ident(word) => {
                    self.mentioned.insert(std::mem::take(&mut path));
                    let is_field_or_method =
                        punctuation.ends_with('.') && !punctuation.ends_with("..");
                    if !is_field_or_method {
                        path.push(word.to_string());
                    }
                }
                TokenTree::Group(group) => self.add_paths_in(group.stream()),
                TokenTree::Literal(_) => {}
            }
            punctuation.clear();
        }
        self.mentioned.insert(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let heads_a_folder = self.file.ends_with("mod.rs") || self.file.ends_with("lib.rs");
        let is_pure_reexport = heads_a_folder && !matches!(item.vis, Visibility::Inherited);
        self.add_use(&item.tree, Vec::new(), !is_pure_reexport);
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !matches!(item, ImplItem::Fn(method) if is_test_code(&method.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentioned.insert(
            path.segments
                .iter()
                .map(|segment| segment.ident.to_string())
                .collect(),
        );
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_paths_in(call.tokens.clone());
    }

    fn visit_meta_list(&mut self, attribute: &syn::MetaList) {
        self.add_paths_in(attribute.tokens.clone());
    }
}

fn attributes_and_name(item: &Item) -> (&[Attribute], Option<&syn::Ident>) {
    match item {
        Item::Const(item) => (&item.attrs, Some(&item.ident)),
        Item::Enum(item) => (&item.attrs, Some(&item.ident)),
        Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
        Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
        Item::Static(item) => (&item.attrs, Some(&item.ident)),
        Item::Struct(item) => (&item.attrs, Some(&item.ident)),
        Item::Trait(item) => (&item.attrs, Some(&item.ident)),
        Item::Type(item) => (&item.attrs, Some(&item.ident)),
        Item::Impl(item) => (&item.attrs, None),
        Item::Mod(item) => (&item.attrs, None),
        Item::Use(item) => (&item.attrs, None),
        _ => (&[], None),
    }
}

fn is_test_code(attributes: &[Attribute]) -> bool {
    let mut lists = attributes
        .iter()
        .filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| {
        let condition = list.tokens.to_string().replace(' ', "");
        list.path.is_ident("cfg") && (condition == "test" || condition.starts_with("all(test,"))
    })
}
