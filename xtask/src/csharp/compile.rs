//! Calls the C# compiler directly, which takes a fraction of the time of `dotnet build`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::mono_libraries;
use crate::{dotnet, files, shell};

const ANALYZER_RULES: &str = ".editorconfig";
const RUNTIME_CONFIG: &str = r#"{"runtimeOptions":{"tfm":"net10.0","framework":{"name":"Microsoft.NETCore.App","version":"10.0.0"}}}"#;

/// Optimised C# 9 for .NET Standard 2.1, as Unity has them. Analyzers run, and warnings are errors.
///
/// All assemblies are built into one folder, where they find each other.
pub struct Assembly {
    file: String,
    sources: Vec<PathBuf>,
    references: Vec<PathBuf>,
    switches: Vec<String>,
    documented: bool,
    against_mono: bool,
}

impl Assembly {
    /// Each source is a file or a folder, named by its path from the project's root.
    pub fn library(name: &str, sources: &[impl AsRef<Path>]) -> Self {
        Self {
            file: format!("{name}.dll"),
            sources: sources.iter().map(|source| source.as_ref().to_owned()).collect(),
            references: Vec::new(),
            switches: Vec::new(),
            documented: false,
            against_mono: false,
        }
    }

    pub fn program(name: &str, sources: &[impl AsRef<Path>]) -> Self {
        Self { file: format!("{name}.exe"), ..Self::library(name, sources) }
    }

    pub fn reference(mut self, assemblies: impl IntoIterator<Item = PathBuf>) -> Self {
        self.references.extend(assemblies);
        self
    }

    pub fn define(mut self, symbol: &str) -> Self {
        self.switches.push(format!("-define:{symbol}\n"));
        self
    }

    /// Chooses among several classes that have a `Main`.
    pub fn main(mut self, class: &str) -> Self {
        self.switches.push(format!("-main:{class}\n"));
        self
    }

    /// A public member without XML docs is an error.
    pub fn documented(self) -> Self {
        Self { documented: true, ..self }
    }

    /// Against Mono's class libraries, with no analyzers: for code that is not ours to change.
    pub fn against_mono(self) -> Self {
        Self { against_mono: true, ..self }
    }

    pub fn folder() -> Result<PathBuf> {
        let folder = files::target()?.join("csharp");
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    /// Compiles it unless it is up to date, and returns its path.
    pub fn build(&self) -> Result<PathBuf> {
        let assembly = Self::folder()?.join(&self.file);
        let (options_file, options) = (assembly.with_extension("rsp"), self.options(&assembly)?);
        let inputs = [&self.sources[..], &self.references, &[ANALYZER_RULES.into()]].concat();
        if fs::read_to_string(&options_file).is_ok_and(|last| last == options)
            && !files::is_stale(&assembly, &inputs)?
        {
            return Ok(assembly);
        }

        if assembly.exists() {
            fs::remove_file(&assembly)?;
        }
        fs::write(&options_file, options)?;
        if self.is_program() {
            fs::write(assembly.with_extension("runtimeconfig.json"), RUNTIME_CONFIG)?;
        }
        let mut compiler = dotnet::command()?;
        compiler.arg(dotnet::sdk()?.join("Roslyn/bincore/csc.dll"));
        // The compiler lingers for a moment, so that the next assembly finds it warmed up.
        compiler.args(["-noconfig", "-shared", "-keepalive:30"]);
        if let Err(error) = shell::read(compiler.arg(format!("@{}", options_file.display()))) {
            // An analyzer's error does not always keep the assembly from being written.
            fs::remove_file(&options_file)?;
            return Err(error);
        }
        Ok(assembly)
    }

    fn is_program(&self) -> bool {
        self.file.ends_with(".exe")
    }

    fn options(&self, assembly: &Path) -> Result<String> {
        let mut text = String::from(
            "-nologo -nostdlib -langversion:9 -unsafe -optimize -deterministic -debug:embedded -warn:9999 -warnaserror\n",
        );
        // An assembly's version is for whoever builds it for release: Unity, or the .NET project.
        text += "-nowarn:CA1016\n";
        text += if self.is_program() { "-target:exe\n" } else { "-target:library\n" };
        text += &self.switches.concat();
        let mut add =
            |option: &str, path: &Path| text += &format!("{option}\"{}\"\n", path.display());

        add("-out:", assembly);
        if self.documented {
            add("-doc:", &assembly.with_extension("xml"));
        }
        let (framework, libraries) = if self.against_mono {
            (mono_libraries()?, ["mscorlib.dll", "System.dll", "System.Core.dll"])
        } else {
            let pack = "NETStandard.Library.Ref/2.1.0/ref/netstandard2.1";
            (
                dotnet::standard_packs()?.join(pack),
                ["netstandard.dll", "mscorlib.dll", "System.dll"],
            )
        };
        libraries.iter().for_each(|library| add("-reference:", &framework.join(library)));
        self.references.iter().for_each(|reference| add("-reference:", reference));
        if !self.against_mono {
            let analyzers = dotnet::sdk()?.join("Sdks/Microsoft.NET.Sdk/analyzers");
            add("-analyzer:", &analyzers.join("Microsoft.CodeAnalysis.NetAnalyzers.dll"));
            add("-analyzer:", &analyzers.join("Microsoft.CodeAnalysis.CSharp.NetAnalyzers.dll"));
            let recommended = "build/config/analysislevel_10_recommended.globalconfig";
            add("-analyzerconfig:", &analyzers.join(recommended));
            add("-analyzerconfig:", &files::root().join(ANALYZER_RULES));
        }
        for source in &self.sources {
            files::with_extension(source, &["cs"])?.iter().for_each(|file| add("", file));
        }
        Ok(text)
    }
}
