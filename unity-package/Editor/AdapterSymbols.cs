using System;
using System.Linq;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;

namespace Nearcast
{
    /// <summary>Keeps an adapter in a Dedicated Server build, for which its framework does not set the symbol that it is compiled under.</summary>
    internal sealed class AdapterSymbols : IPreprocessBuildWithReport
    {
        private static readonly (string Assembly, string Symbol, string Adapter)[] Frameworks =
        {
            ("Mirror", "MIRROR", "Nearcast.Mirror"),
            ("FishNet.Runtime", "FISHNET", "Nearcast.FishNet"),
        };

        public int callbackOrder => 0;

        /// <summary>A server without its adapter would send everything to everyone.</summary>
        public void OnPreprocessBuild(BuildReport report) => Check(IsLoaded);

        internal static void Check(Func<string, bool> isLoaded)
        {
            foreach ((string assembly, string symbol, string adapter) in Frameworks)
            {
                if (isLoaded(assembly) && !isLoaded(adapter))
                    throw new BuildFailedException($"{adapter} is not compiled for this target. Add {symbol} to its scripting define symbols, let Unity recompile, and build again.");
            }
        }

        internal static void Define(Func<string, bool> isLoaded)
        {
            string[] symbols = PlayerSettings.GetScriptingDefineSymbols(NamedBuildTarget.Server).Split(';').Where(symbol => symbol != "").ToArray();
            string[] missing = Frameworks.Where(framework => isLoaded(framework.Assembly)).Select(framework => framework.Symbol).Except(symbols).ToArray();
            if (missing.Length > 0) PlayerSettings.SetScriptingDefineSymbols(NamedBuildTarget.Server, string.Join(";", symbols.Concat(missing)));
        }

        [InitializeOnLoadMethod]
        private static void OnScriptsLoaded() => Define(IsLoaded);

        private static bool IsLoaded(string name) => AppDomain.CurrentDomain.GetAssemblies().Any(assembly => assembly.GetName().Name == name);
    }
}
