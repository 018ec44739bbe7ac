//! A crate's modules as its source has them, and what a name means in each.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use quote::ToTokens;
use syn::{Attribute, Item, UseTree, Visibility};

/// The path of a module or an item, from the crate's root.
pub type Place = Vec<String>;

#[derive(Default)]
pub struct Tree {
    pub modules: BTreeMap<Place, Module>,
}

#[derive(Default)]
pub struct Module {
    pub items: Vec<Item>,
    names: BTreeMap<String, Name>,
    globs: Vec<Place>,
}

struct Name {
    is_public: bool,
    /// The path that a `use` has for it, unless it is defined here.
    import: Option<Place>,
}

impl Tree {
    pub fn read(root: &Path) -> Result<Self> {
        let mut tree = Self::default();
        tree.add(Place::new(), parse(root)?, root.parent().context("no folder")?)?;
        Ok(tree)
    }

    /// Each path by which a user can name an item, with the place of its definition.
    pub fn exports(&self) -> Result<Vec<(String, Place)>> {
        let mut exports = Vec::new();
        let mut open = vec![(String::new(), Place::new())];
        while let Some((prefix, module)) = open.pop() {
            for (name, _) in self.modules[&module].names.iter().filter(|(_, name)| name.is_public) {
                let place = self.resolve(&module, std::slice::from_ref(name));
                let place = place.with_context(|| format!("{prefix}{name} is another crate's"))?;
                if self.modules.contains_key(&place) {
                    open.push((format!("{prefix}{name}::"), place));
                } else {
                    exports.push((format!("{prefix}{name}"), place));
                }
            }
        }
        Ok(exports)
    }

    pub fn definition(&self, place: &[String]) -> Option<&Item> {
        let (name, module) = place.split_last()?;
        let mut items = self.modules.get(module)?.items.iter();
        items.find(|item| declared(item).is_some_and(|(_, declared)| declared == name))
    }

    /// Where a path that is written in `module` leads, unless that is another crate.
    pub fn resolve(&self, module: &[String], path: &[String]) -> Option<Place> {
        path.iter().try_fold(module.to_vec(), |place, name| match name.as_str() {
            "crate" => Some(Place::new()),
            "self" => Some(place),
            "super" => Some(place.split_last()?.1.to_vec()),
            _ => self.look_up(&place, name).or_else(|| {
                let globs = self.modules.get(&place)?.globs.iter();
                let mut globs = globs.filter(|glob| glob[0] != *name);
                globs.find_map(|glob| self.look_up(&self.resolve(&place, glob)?, name))
            }),
        })
    }

    fn look_up(&self, module: &[String], name: &String) -> Option<Place> {
        match &self.modules.get(module)?.names.get(name)?.import {
            Some(path) if path[0] == *name => None,
            Some(path) => self.resolve(module, path),
            None => Some([module, std::slice::from_ref(name)].concat()),
        }
    }

    fn add(&mut self, place: Place, items: Vec<Item>, folder: &Path) -> Result<()> {
        let mut module = Module::default();
        for item in items.into_iter().filter(|item| is_promised(attributes(item))) {
            if let Some((visibility, name)) = declared(&item) {
                let is_public = matches!(visibility, Visibility::Public(_));
                // A function may share its name with a module, and paths lead through the module.
                if is_public || !matches!(item, Item::Fn(_)) {
                    module.names.insert(name.to_string(), Name { is_public, import: None });
                }
            }
            match item {
                Item::Use(item) => {
                    module.import(
                        &item.tree,
                        Place::new(),
                        matches!(item.vis, Visibility::Public(_)),
                    )?;
                }
                Item::Mod(child) => {
                    let name = child.ident.to_string();
                    let (folder, flat) = (folder.join(&name), folder.join(format!("{name}.rs")));
                    let items = match child.content {
                        Some((_, items)) => items,
                        None if flat.exists() => parse(&flat)?,
                        None => parse(&folder.join("mod.rs"))?,
                    };
                    self.add([&place[..], &[name]].concat(), items, &folder)?;
                }
                item => module.items.push(item),
            }
        }
        self.modules.insert(place, module);
        Ok(())
    }
}

impl Module {
    fn import(&mut self, tree: &UseTree, mut path: Place, is_public: bool) -> Result<()> {
        let (original, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path, is_public);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .try_for_each(|tree| self.import(tree, path.clone(), is_public));
            }
            UseTree::Glob(_) => {
                ensure!(!is_public, "`pub use {}::*` must name what it exports", path.join("::"));
                self.globs.push(path);
                return Ok(());
            }
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        if original != "self" {
            path.push(original.to_string());
        }
        let name = if name == "self" { path[path.len() - 1].clone() } else { name.to_string() };
        self.names.entry(name).or_insert(Name { is_public, import: Some(path) });
        Ok(())
    }
}

/// What is hidden from the docs, or is only in some builds, is no part of the API.
pub fn is_promised(attributes: &[Attribute]) -> bool {
    !attributes.iter().any(|attribute| {
        attribute.path().is_ident("cfg") || arguments(attribute, "doc").contains(&"hidden".into())
    })
}

/// The arguments of `#[name(a, b)]`, or none for another attribute.
pub fn arguments(attribute: &Attribute, name: &str) -> Vec<String> {
    match attribute.meta.require_list() {
        Ok(list) if list.path.is_ident(name) => {
            let text = list.tokens.to_token_stream().to_string();
            text.split(',').map(|argument| argument.trim().to_owned()).collect()
        }
        _ => Vec::new(),
    }
}

fn parse(file: &Path) -> Result<Vec<Item>> {
    let read = || Ok::<_, anyhow::Error>(syn::parse_file(&fs::read_to_string(file)?)?.items);
    read().with_context(|| format!("cannot read {}", file.display()))
}

fn declared(item: &Item) -> Option<(&Visibility, &syn::Ident)> {
    Some(match item {
        Item::Const(item) => (&item.vis, &item.ident),
        Item::Enum(item) => (&item.vis, &item.ident),
        Item::Fn(item) => (&item.vis, &item.sig.ident),
        Item::Mod(item) => (&item.vis, &item.ident),
        Item::Static(item) => (&item.vis, &item.ident),
        Item::Struct(item) => (&item.vis, &item.ident),
        Item::Trait(item) => (&item.vis, &item.ident),
        Item::Type(item) => (&item.vis, &item.ident),
        Item::Union(item) => (&item.vis, &item.ident),
        _ => return None,
    })
}

fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}
