//! Lists the declarations of C and C++ headers, as they are written.
//!
//! Fields are listed with their types and in order, which fixes their layout on every platform.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Facts;
use crate::files;
use crate::generate::HEADER;
use crate::tokens::{self, is_word, spell};

/// It rises with each addition, so it is listed with a line for each value that it has reached.
pub const ABI_VERSION: &str = "NEARCAST_ABI_VERSION";

pub fn c() -> Result<Facts> {
    let mut facts = of_file(&files::root().join(HEADER))?;
    // Old programs pass the size that a struct had in their day, so its least size must not rise.
    for file in files::with_extension("src/ffi", &["rs"])? {
        for definition in fs::read_to_string(&file)?.split("impl Options for ").skip(1) {
            match tokens::split(definition)[..] {
                [name, "{", "const", "FIRST_SIZE", ":", "usize", "=", size, ";", ..] => {
                    facts.insert(format!("{name}: may be as small as {size} bytes"))
                }
                _ => bail!("{}: `Options` must start with a literal FIRST_SIZE", file.display()),
            };
        }
    }
    Ok(facts)
}

pub fn cpp() -> Result<Facts> {
    let mut facts = Facts::new();
    for header in files::with_extension("include", &["hpp"])? {
        facts.extend(of_file(&header)?);
    }
    Ok(facts)
}

pub fn of_file(header: &Path) -> Result<Facts> {
    let text = fs::read_to_string(header)?;
    let (directives, code): (Vec<_>, Vec<_>) = text.lines().partition(|line| line.starts_with('#'));
    let mut facts = Facts::new();
    for directive in directives {
        match &tokens::split(directive)[..] {
            ["#", "define", ABI_VERSION, value] => {
                let reached = 1..=value.parse::<u32>()?;
                facts.extend(reached.map(|version| format!("{ABI_VERSION} >= {version}")));
            }
            ["#", "define", name, value @ ..] if !value.is_empty() => {
                facts.insert(format!("{name} = {}", spell(value)));
            }
            _ => {}
        }
    }
    list_scope(&tokens::split(&code.join("\n")), "", true, &mut facts)
        .with_context(|| format!("cannot list {}", header.display()))?;
    Ok(facts)
}

/// Lists what a file, a namespace or a class declares. Returns its fields, if all are public.
fn list_scope(
    mut code: Tokens,
    scope: &str,
    mut is_public: bool,
    facts: &mut Facts,
) -> Result<Option<Vec<String>>> {
    let within =
        |name: &str| if scope.is_empty() { name.into() } else { format!("{scope}::{name}") };
    let fact = |declaration: &[&str]| match scope {
        "" => spell(declaration),
        _ => format!("{scope}: {}", spell(declaration)),
    };
    let (mut fields, mut is_all_public) = (Vec::new(), true);
    while !code.is_empty() {
        if let [access @ ("public" | "protected" | "private"), ":", rest @ ..] = code {
            (is_public, code) = (*access == "public", rest);
            continue;
        }
        let (head, body) = next_declaration(&mut code)?;
        let kind = &head[length_of_template(head)..];
        match (kind, body) {
            ([] | ["namespace", "detail"] | ["friend", "struct" | "class", ..], _) => {}
            (["static_assert", ..], _) => {}
            (["extern", _], Some(body)) => drop(list_scope(body, scope, true, facts)?),
            (["namespace", name], Some(body)) => {
                drop(list_scope(body, &within(name), true, facts)?)
            }
            _ if is_field(kind, body) => {
                is_all_public &= is_public;
                fields.push(spell(head));
            }
            _ if !is_public => {}
            (["enum", ..] | ["typedef", "enum", ..], _) => bail!("enums are not listed yet"),
            (
                ["typedef", key @ "struct", rest @ ..] | [key @ ("struct" | "class"), rest @ ..],
                Some(body),
            ) => {
                let name = within(
                    rest.iter()
                        .find(|&&word| is_word(word) && word != "nodiscard")
                        .context("no name")?,
                );
                facts.insert(fact(head));
                let fields = list_scope(body, &name, *key == "struct", facts)?;
                list_fields(&name, &fields.unwrap_or_default(), facts);
            }
            _ => drop(facts.insert(fact(without_initialisers(head)))),
        }
    }
    Ok(is_all_public.then_some(fields))
}

/// Only a struct that starts with its size can grow: others lie in arrays, or are taken apart by position.
fn list_fields(name: &str, fields: &[String], facts: &mut Facts) {
    if fields.first().is_some_and(|first| first == "uint32_t size") {
        let numbered = fields.iter().enumerate();
        facts.extend(numbered.map(|(place, field)| format!("{name}: field {place} is {field}")));
    } else if !fields.is_empty() {
        facts.insert(format!("{name}: has only the fields {}", fields.join("; ")));
    }
}

fn is_field(declaration: &[&str], body: Option<&[&str]>) -> bool {
    const OTHERS: [&str; 9] =
        ["(", "using", "typedef", "static", "inline", "constexpr", "class", "enum", "operator"];
    let before_value = declaration.split(|&token| token == "=").next().unwrap_or_default();
    let is_type = declaration[0] == "struct" && (body.is_some() || declaration.len() == 2);
    !is_type && !before_value.iter().any(|token| OTHERS.contains(token))
}

type Tokens<'a> = &'a [&'a str];

/// Takes the tokens up to a semicolon or a body, and that body.
fn next_declaration<'a>(code: &mut Tokens<'a>) -> Result<(Tokens<'a>, Option<Tokens<'a>>)> {
    let all = *code;
    let mut at = 0;
    loop {
        match *all.get(at).context("a declaration has no end")? {
            "(" => at += length_of_group(&all[at..], "(", ")")?,
            ";" => {
                *code = &all[at + 1..];
                return Ok((&all[..at], None));
            }
            "{" => {
                let end = at + length_of_group(&all[at..], "{", "}")?;
                // In `typedef struct name { ... } name;`, the second name says nothing new.
                let is_named_twice = all[0] == "typedef" && all.get(end) == all.get(2);
                *code = &all[end + usize::from(is_named_twice)..];
                return Ok((&all[..at], Some(&all[at + 1..end - 1])));
            }
            _ => at += 1,
        }
    }
}

fn length_of_group(code: &[&str], open: &str, close: &str) -> Result<usize> {
    let mut depth = 0;
    let closing = code.iter().position(|&token| {
        depth += i32::from(token == open) - i32::from(token == close);
        token == close && depth == 0
    });
    Ok(closing.with_context(|| format!("a `{open}` is never closed"))? + 1)
}

fn length_of_template(head: &[&str]) -> usize {
    match head {
        ["template", ..] => length_of_group(head, "<", ">").unwrap_or(0),
        _ => 0,
    }
}

/// A constructor's `: field(value)` is part of its body.
fn without_initialisers<'a>(head: Tokens<'a>) -> Tokens<'a> {
    let colon = head.windows(2).position(|pair| matches!(pair, [")" | "noexcept", ":"]));
    colon.map_or(head, |at| &head[..=at])
}
