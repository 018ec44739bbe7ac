using System;

namespace UnityEditor
{
    public static class PlayerSettings
    {
        private static string serverSymbols = "";

        public static string GetScriptingDefineSymbols(Build.NamedBuildTarget buildTarget) => serverSymbols;

        public static void SetScriptingDefineSymbols(Build.NamedBuildTarget buildTarget, string defines) => serverSymbols = defines;
    }
}

namespace UnityEditor.Build
{
    public enum NamedBuildTarget { Server }

    public interface IPreprocessBuildWithReport
    {
        int callbackOrder { get; }

        void OnPreprocessBuild(Reporting.BuildReport report);
    }

    public sealed class BuildFailedException : Exception
    {
        public BuildFailedException(string message) : base(message)
        {
        }
    }
}

namespace UnityEditor.Build.Reporting
{
    public sealed class BuildReport
    {
    }
}
