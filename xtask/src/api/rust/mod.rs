//! Lists the Rust API. Signatures come from the source, since rustdoc's own listing needs a nightly
//! compiler and changes with it. Auto traits and constants' values come from a program that prints them.

mod tree;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use quote::ToTokens;
use syn::{
    Attribute, Fields, FnArg, Generics, ImplItem, Item, ItemImpl, ItemTrait, Signature,
    TypeParamBound, Visibility,
};

use super::Facts;
use crate::tokens;
use crate::{files, native};
use tree::{Place, Tree, arguments, is_promised};

/// An inherent constant hides the trait's, but only where its bound holds.
const PROBE: &str = "
#![allow(warnings)]
struct Probe<T>(T);
trait Lacks { const Send: bool = false; const Sync: bool = false; const Unpin: bool = false; }
impl<T> Lacks for Probe<T> {}
impl<T: Send> Probe<T> { const Send: bool = true; }
impl<T: Sync> Probe<T> { const Sync: bool = true; }
impl<T: Unpin> Probe<T> { const Unpin: bool = true; }
";

pub fn list() -> Result<Facts> {
    of_crate(&files::root().join("src/lib.rs"), "")
}

pub fn of_file(source: &Path) -> Result<Facts> {
    of_crate(source, &format!("#[path = {source:?}] mod nearcast;"))
}

fn of_crate(root: &Path, import: &str) -> Result<Facts> {
    let tree = Tree::read(root)?;
    let exports = tree.exports()?;
    let mut lister = Lister::default();
    for (path, place) in &exports {
        match tree.definition(place) {
            Some(Item::Trait(item)) if is_sealed_marker(item, &tree, place, &exports) => {
                lister.state(path, format!("trait{}", bounds(&item.generics)));
            }
            Some(item) => lister.item(path, item)?,
            None => bail!("{path} has no definition"),
        }
    }
    let paths = exports.iter().map(|(path, place)| (place, path.as_str())).collect();
    for (place, module) in &tree.modules {
        for item in &module.items {
            if let Item::Impl(block) = item
                && let Some(path) = subject_of(block, &tree, place, &paths)
            {
                lister.block(path, block);
            }
        }
    }

    let source = files::target()?.join("api/probe.rs");
    fs::create_dir_all(source.with_file_name(""))?;
    fs::write(&source, format!("{PROBE}{import}\nfn main() {{\n{}}}\n", lister.probes))?;
    lister.facts.extend(native::run_rust(&source)?.lines().map(str::to_owned));
    Ok(lister.facts)
}

/// A trait with no members and a private supertrait promises only who implements it.
fn is_sealed_marker(
    item: &ItemTrait,
    tree: &Tree,
    place: &Place,
    exports: &[(String, Place)],
) -> bool {
    let is_private = |bound: &TypeParamBound| {
        let TypeParamBound::Trait(bound) = bound else { return false };
        let path: Place = bound.path.segments.iter().map(|step| step.ident.to_string()).collect();
        let above = tree.resolve(&place[..place.len() - 1], &path);
        above.is_some_and(|above| exports.iter().all(|(_, exported)| *exported != above))
    };
    item.items.is_empty() && item.supertraits.iter().any(is_private)
}

/// The public type that an `impl` is about, unless it has none or also names a private type or trait.
fn subject_of<'a>(
    block: &ItemImpl,
    tree: &Tree,
    module: &Place,
    paths: &BTreeMap<&Place, &'a str>,
) -> Option<&'a str> {
    let implemented = block.trait_.as_ref().map(|(_, path, _)| path.to_token_stream());
    let header =
        format!("{}, {}", block.self_ty.to_token_stream(), implemented.unwrap_or_default());
    let mut subject = None;
    for path in
        header.replace(" :: ", ":").split(|c: char| !c.is_alphanumeric() && !"_:".contains(c))
    {
        if let Some(place) =
            tree.resolve(module, &path.split(':').map(str::to_owned).collect::<Place>())
        {
            subject = subject.or(Some(*paths.get(&place)?));
        }
    }
    subject
}

#[derive(Default)]
struct Lister {
    facts: Facts,
    /// Statements that print more facts.
    probes: String,
}

impl Lister {
    fn state(&mut self, path: &str, fact: impl AsRef<str>) {
        self.facts.insert(format!("{path}: {}", fact.as_ref()));
    }

    fn item(&mut self, path: &str, item: &Item) -> Result<()> {
        match item {
            Item::Const(item) => self.constant(path, &item.ty),
            Item::Fn(item) => self.function(path, "", &item.sig),
            Item::Type(item) => {
                self.state(path, format!("type{} = {}", bounds(&item.generics), text(&item.ty)))
            }
            Item::Struct(item) => {
                self.any_type(path, "struct", &item.generics, &item.attrs);
                let is_public = |field: &&syn::Field| matches!(field.vis, Visibility::Public(_));
                for (place, field) in
                    item.fields.iter().enumerate().filter(|(_, field)| is_public(field))
                {
                    let name = field.ident.as_ref().map_or(place.to_string(), text);
                    self.state(path, format!("field {name}: {}", text(&field.ty)));
                }
                if item.fields.iter().all(|field| is_public(&field)) && is_exhaustive(&item.attrs) {
                    self.state(path, format!("has only the fields {}", fields(&item.fields)));
                }
            }
            Item::Enum(item) => {
                self.any_type(path, "enum", &item.generics, &item.attrs);
                // Only an enum without fields can be cast to a number.
                let has_values = item.variants.iter().all(|variant| variant.fields.is_empty());
                for variant in &item.variants {
                    let name = &variant.ident;
                    let growth = if is_exhaustive(&variant.attrs) { "" } else { " and maybe more" };
                    self.state(path, format!("variant {name}{}{growth}", fields(&variant.fields)));
                    if has_values {
                        self.print(&format!("{path}::{name}"), " as i128");
                    }
                }
                if is_exhaustive(&item.attrs) {
                    let names: Vec<_> =
                        item.variants.iter().map(|variant| text(&variant.ident)).collect();
                    self.state(path, format!("has only the variants {}", names.join(", ")));
                }
            }
            _ => bail!("{path} is a kind of item that is not listed yet"),
        }
        Ok(())
    }

    fn any_type(&mut self, path: &str, kind: &str, generics: &Generics, attributes: &[Attribute]) {
        self.state(path, format!("{kind}{}", bounds(generics)));
        for attribute in attributes {
            for derived in arguments(attribute, "derive") {
                self.state(path, format!("impl {derived}"));
            }
            for layout in arguments(attribute, "repr") {
                self.state(path, format!("repr({layout})"));
            }
        }
        let example = vec!["u64"; generics.type_params().count()].join(", ");
        for auto in ["Send", "Sync", "Unpin"] {
            self.probes += &format!(
                "if Probe::<nearcast::{path}<{example}>>::{auto} {{ println!(\"{path}: impl {auto}\"); }}\n"
            );
        }
    }

    fn block(&mut self, path: &str, block: &ItemImpl) {
        let (generics, subject) = (bounds(&block.generics), text(&block.self_ty));
        let is_plain = generics.is_empty()
            && path.rsplit("::").next() == subject.strip_suffix("<'_>").or(Some(&subject));
        let header = match &block.trait_ {
            // Worded as a derived one is, so that either may replace the other.
            Some((_, name, _)) if is_plain => format!("impl {}", text(name)),
            Some((_, name, _)) => format!("impl{generics} {} for {subject}", text(name)),
            None if is_plain => String::new(),
            None => format!("impl{generics} {subject}: "),
        };
        // A destructor is no promise: callers cannot call it.
        if block.trait_.as_ref().is_some_and(|(_, name, _)| !name.is_ident("Drop")) {
            self.state(path, &header);
        }
        let is_listed = |visibility: &Visibility, attributes| {
            matches!(visibility, Visibility::Public(_)) && is_promised(attributes)
        };
        for member in &block.items {
            match member {
                ImplItem::Fn(member) if is_listed(&member.vis, &member.attrs) => {
                    self.function(path, &header, &member.sig);
                }
                ImplItem::Const(member) if is_listed(&member.vis, &member.attrs) => {
                    self.constant(&format!("{path}::{}", member.ident), &member.ty);
                }
                ImplItem::Type(member) => {
                    self.state(
                        path,
                        format!("{header}: type {} = {}", member.ident, text(&member.ty)),
                    );
                }
                _ => {}
            }
        }
    }

    /// Parameters' names are left out, since no caller can depend on them.
    fn function(&mut self, path: &str, header: &str, signature: &Signature) {
        let Signature { asyncness, unsafety, ident, generics, output, .. } = signature;
        let inputs = signature.inputs.iter().map(|input| match input {
            FnArg::Receiver(receiver) => text(&receiver.ty).replace("Self", "self"),
            FnArg::Typed(parameter) => text(&parameter.ty),
        });
        let (inputs, parameters) = (inputs.collect::<Vec<_>>().join(", "), text(generics));
        let (output, clause) = (text(output), text(&generics.where_clause));
        let words = [
            text(asyncness),
            text(unsafety),
            format!("fn {ident}{parameters}({inputs})"),
            output,
            clause,
        ];
        let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
        self.state(path, format!("{header}{}", words.join(" ")));
        if signature.constness.is_some() {
            self.state(path, format!("{header}fn {ident} is const"));
        }
    }

    fn constant(&mut self, path: &str, kind: &syn::Type) {
        self.state(path, format!("const {}", text(kind)));
        self.print(path, "");
    }

    fn print(&mut self, path: &str, cast: &str) {
        self.probes += &format!("println!(\"{path} = {{:?}}\", nearcast::{path}{cast});\n");
    }
}

fn is_exhaustive(attributes: &[Attribute]) -> bool {
    !attributes.iter().any(|attribute| attribute.path().is_ident("non_exhaustive"))
}

fn fields(fields: &Fields) -> String {
    let each = fields.iter().map(|field| match &field.ident {
        Some(name) => format!("{name}: {}", text(&field.ty)),
        None => text(&field.ty),
    });
    let all = each.collect::<Vec<_>>().join(", ");
    match fields {
        Fields::Named(_) => format!("{{{all}}}"),
        Fields::Unnamed(_) => format!("({all})"),
        Fields::Unit => all,
    }
}

fn bounds(generics: &Generics) -> String {
    format!("{} {}", text(generics), text(&generics.where_clause)).trim_end().into()
}

/// Leaves out modules and trailing commas, which depend on imports and on line breaks.
fn text(code: &impl ToTokens) -> String {
    let source = code.to_token_stream().to_string();
    let mut kept = Vec::new();
    for token in tokens::split(&source) {
        match kept.last() {
            Some::<&&str>(last) if token == "::" && last.starts_with(char::is_lowercase) => {
                kept.truncate(kept.len() - 1)
            }
            Some(&",") if token == ">" => *kept.last_mut().expect("it has one") = token,
            _ => kept.push(token),
        }
    }
    tokens::spell(kept.strip_suffix(&[","]).unwrap_or(&kept))
}
