//! What `cargo xtask package` is asked for: which packages, with which platforms' libraries.

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};

use super::platform::Platform;
use super::upm;

#[derive(Args)]
pub struct Options {
    /// With no kind, unity, sdk, nuget and crate. With no platform, this machine alone
    #[arg(value_name = "KIND|PLATFORM", value_parser = names())]
    names: Vec<String>,
    /// Build for every platform that these packages can hold
    #[arg(long)]
    all: bool,
    /// Also commit the Unity package to this git branch
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
}

fn names() -> PossibleValuesParser {
    let kinds = Kind::value_variants().iter().filter_map(Kind::to_possible_value);
    kinds.chain(Platform::ALL.map(|platform| platform.name.into())).into()
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Kind {
    Unity,
    Sdk,
    Nuget,
    Crate,
    Godot,
    Mesh,
}

impl Kind {
    pub const USUAL: [Self; 4] = [Self::Unity, Self::Sdk, Self::Nuget, Self::Crate];

    /// Whether it holds this platform's C library. The add-on and the mesh build their own.
    pub fn holds(self, platform: Platform) -> bool {
        match self {
            Self::Unity => upm::plugin_of(platform).is_some(),
            Self::Sdk | Self::Nuget => true,
            Self::Crate | Self::Godot | Self::Mesh => false,
        }
    }
}

pub struct Request {
    pub kinds: Vec<Kind>,
    /// With none, libraries are built for this machine alone.
    pub platforms: Vec<Platform>,
}

impl Options {
    pub fn request(&self) -> Result<Request> {
        let names_kind =
            |kind: &Kind| self.names.iter().any(|name| Kind::from_str(name, false) == Ok(*kind));
        let mut kinds: Vec<Kind> =
            Kind::value_variants().iter().copied().filter(names_kind).collect();
        let wants_unity = kinds.contains(&Kind::Unity) || self.branch.is_some();
        if kinds.is_empty() {
            kinds.extend(Kind::USUAL);
        }
        ensure!(
            self.branch.is_none() || kinds.contains(&Kind::Unity),
            "--branch commits the Unity package, so name `unity` too"
        );

        let mut platforms = Vec::new();
        for platform in Platform::ALL {
            let is_named = self.names.iter().any(|name| name == platform.name);
            let is_held = kinds.iter().any(|kind| kind.holds(platform));
            ensure!(
                is_held || !is_named,
                "none of these packages takes a `{}` library",
                platform.name
            );
            platforms.extend((is_named || self.all && is_held).then_some(platform));
        }
        ensure!(!self.all || !platforms.is_empty(), "none of these packages takes --all");

        // A Unity package with no plug-in is useless, and would replace one that works.
        let is_built =
            |one: &Platform| platforms.contains(one) || platforms.is_empty() && one.is_host();
        if !Platform::ALL.into_iter().filter(is_built).any(|one| Kind::Unity.holds(one)) {
            ensure!(
                !wants_unity,
                "the Unity package would have no plug-in. Name one of its platforms, such as `linux-x64`"
            );
            kinds.retain(|&kind| kind != Kind::Unity);
        }
        Ok(Request { kinds, platforms })
    }
}
