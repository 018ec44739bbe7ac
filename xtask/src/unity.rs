//! The `.meta` files of the Unity package. Unity ignores an asset that has none.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use crate::files;

/// A native library's place in the package, and who loads it.
pub struct Plugin {
    /// From the package's root.
    pub path: &'static str,
    platform: &'static str,
    settings: &'static [&'static str],
    /// The system and processor of the editor that loads it, if one does.
    editor: Option<(&'static str, &'static str)>,
}

pub const PLUGINS: [Plugin; 5] = [
    Plugin {
        path: "Runtime/Plugins/linux-x64/libnearcast.so",
        platform: "Standalone: Linux64",
        settings: &["CPU: AnyCPU"],
        editor: Some(("Linux", "x86_64")),
    },
    Plugin {
        path: "Runtime/Plugins/win-x64/nearcast.dll",
        platform: "Standalone: Win64",
        settings: &["CPU: x86_64"],
        editor: Some(("Windows", "x86_64")),
    },
    Plugin {
        path: "Runtime/Plugins/osx/libnearcast.dylib",
        platform: "Standalone: OSXUniversal",
        settings: &["CPU: AnyCPU"],
        editor: Some(("OSX", "AnyCPU")),
    },
    Plugin {
        path: "Runtime/Plugins/android-arm64/libnearcast.so",
        platform: "Android: Android",
        settings: &["CPU: ARM64", "Is16KbAligned: true"],
        editor: None,
    },
    Plugin {
        path: "Runtime/Plugins/ios-arm64/libnearcast.a",
        platform: "iPhone: iOS",
        settings: &["AddToEmbeddedBinaries: false", "CPU: ARM64"],
        editor: None,
    },
];

pub fn package() -> PathBuf {
    files::root().join("unity-package")
}

/// Writes the metas that a package lacks, and removes those whose asset is gone.
///
/// One that exists keeps its GUID, so move a meta with its asset: scenes find scripts by it.
pub fn write_metas(package: &Path) -> Result<()> {
    let (assets, orphans) = assets_and_orphans(package)?;
    orphans.iter().try_for_each(fs::remove_file)?;
    for asset in assets {
        let meta = meta_of(&package.join(&asset));
        if !meta.exists() {
            let importer = importer(&asset, package.join(&asset).is_dir())?;
            fs::write(
                meta,
                format!("fileFormatVersion: 2\nguid: {:032x}\n{importer}", guid(&asset)),
            )?;
        }
    }
    Ok(())
}

/// Every asset has a meta, every meta has an asset, and no GUID repeats.
pub fn check_metas(package: &Path) -> Result<()> {
    let (assets, orphans) = assets_and_orphans(package)?;
    ensure!(orphans.is_empty(), "{orphans:?} have no asset. Run `cargo xtask generate`");
    let mut owners = BTreeMap::new();
    for asset in &assets {
        let meta = fs::read_to_string(meta_of(&package.join(asset)));
        let meta =
            meta.with_context(|| format!("{asset} has no .meta. Run `cargo xtask generate`"))?;
        let guid = meta.lines().find_map(|line| line.strip_prefix("guid: ")).unwrap_or_default();
        ensure!(
            guid.len() == 32 && guid.bytes().all(|digit| digit.is_ascii_hexdigit()),
            "{asset}.meta has no GUID of 32 hex digits"
        );
        if let Some(other) = owners.insert(guid.to_owned(), asset) {
            bail!("{asset} and {other} have the same GUID");
        }
    }
    Ok(())
}

/// The files and folders that Unity imports, by their path from the root, and the metas of nothing.
fn assets_and_orphans(package: &Path) -> Result<(Vec<String>, Vec<PathBuf>)> {
    let is_hidden = |name: &str| name.starts_with('.') || name.ends_with('~');
    let walk = WalkDir::new(package).min_depth(1).sort_by_file_name().into_iter();
    let (mut assets, mut orphans) = (Vec::new(), Vec::new());
    for entry in walk.filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy())) {
        let path = entry?.into_path();
        if !files::has_extension(&path, &["meta"]) {
            assets.push(path.strip_prefix(package)?.to_string_lossy().replace('\\', "/"));
        } else if !path.with_extension("").exists() {
            orphans.push(path);
        }
    }
    Ok((assets, orphans))
}

fn meta_of(asset: &Path) -> PathBuf {
    let mut name = OsString::from(asset);
    name.push(".meta");
    name.into()
}

/// FNV-1a of the path, so that a library that is added at each release gets the same GUID each time.
fn guid(asset: &str) -> u128 {
    let bytes = asset.bytes().chain(*b" in com.nearcast.core");
    bytes.fold(0x6c62272e07bb014262b821756295c58d, |hash, byte| {
        (hash ^ u128::from(byte)).wrapping_mul(0x1000000000000000000013b)
    })
}

fn importer(asset: &str, is_folder: bool) -> Result<String> {
    let kind = match asset.rsplit('.').next().unwrap_or_default() {
        _ if is_folder => "folderAsset: yes\nDefaultImporter:\n",
        _ if asset == "package.json" => "PackageManifestImporter:\n",
        "cs" => "MonoImporter:\n  serializedVersion: 2\n",
        "asmdef" => "AssemblyDefinitionImporter:\n",
        "md" | "txt" | "json" | "xml" => "TextScriptImporter:\n",
        "so" | "dll" | "dylib" | "bundle" | "a" | "h" | "c" | "cpp" => {
            let plugin = PLUGINS.iter().find(|plugin| plugin.path == asset);
            return Ok(plugin.with_context(|| format!("{asset} is no known plug-in"))?.importer());
        }
        _ => "DefaultImporter:\n",
    };
    Ok(format!("{kind}  externalObjects: {{}}\n"))
}

impl Plugin {
    fn importer(&self) -> String {
        let item = |key: &str, enabled: bool, settings: &[&str]| {
            let lines: String = settings.iter().map(|line| format!("\n        {line}")).collect();
            let (enabled, settings) =
                (u8::from(enabled), if lines.is_empty() { " {}" } else { &lines });
            format!(
                "  - first:\n      {key}\n    second:\n      enabled: {enabled}\n      settings:{settings}\n"
            )
        };
        let (system, processor) = self.editor.unwrap_or(("AnyOS", "AnyCPU"));
        let editor = [
            &format!("CPU: {processor}"),
            "DefaultValueInitialized: true",
            &format!("OS: {system}"),
        ];
        [
            "PluginImporter:\n  externalObjects: {}\n  serializedVersion: 2\n  platformData:\n",
            &item("Any: ", false, &[]),
            &item("Editor: Editor", self.editor.is_some(), &editor),
            &item(self.platform, true, self.settings),
        ]
        .concat()
    }
}
