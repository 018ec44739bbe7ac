using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEditor;
using UnityEngine;

namespace UnityStandIns
{
    /// <summary>Plays the editor's part: it loads scripts, enters play mode and runs frames.</summary>
    public static class UnityHost
    {
        private const BindingFlags AnyAccess = BindingFlags.Public | BindingFlags.NonPublic;

        private static Assembly[] scripts = Array.Empty<Assembly>();

        public static List<GameObject> Objects { get; } = new();

        /// <summary>Raises the events of a domain reload. Statics survive, since the domain is the same.</summary>
        public static void LoadScripts(params Assembly[] assemblies)
        {
            AssemblyReloadEvents.RaiseAndForget();
            scripts = assemblies;
            CallMarked(typeof(InitializeOnLoadMethodAttribute));
        }

        /// <summary>As with domain reload switched off.</summary>
        public static void EnterPlayMode()
        {
            (Application.isPlaying, Time.timeAsDouble) = (true, 0);
            CallMarked(typeof(RuntimeInitializeOnLoadMethodAttribute));
        }

        public static void ExitPlayMode()
        {
            if (Application.isPlaying) Application.RaiseQuitting();
            Destroy(Objects);
            Application.isPlaying = false;
        }

        public static void LoadScene() => Destroy(Objects.Where(gameObject => !gameObject.SurvivesLoads));

        public static void RunFrame(double seconds = 1.0 / 60)
        {
            Time.timeAsDouble += seconds;
            foreach (string message in new[] { "Update", "LateUpdate" })
                foreach (Component component in Objects.SelectMany(gameObject => gameObject.Components).ToArray())
                    if (component != null) Send(component, message);
        }

        internal static void Send(Component component, string message)
        {
            if (!Application.isPlaying) return;
            component.GetType().GetMethod(message, AnyAccess | BindingFlags.Instance)?.Invoke(component, null);
        }

        private static void Destroy(IEnumerable<GameObject> objects)
        {
            foreach (GameObject gameObject in objects.ToArray()) UnityEngine.Object.Destroy(gameObject);
        }

        private static void CallMarked(Type attribute)
        {
            IEnumerable<MethodInfo> methods = scripts.SelectMany(assembly => assembly.GetTypes()).SelectMany(type => type.GetMethods(AnyAccess | BindingFlags.Static));
            foreach (MethodInfo method in methods.Where(method => method.IsDefined(attribute))) method.Invoke(null, null);
        }
    }
}
