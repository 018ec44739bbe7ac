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

        /// <summary>The console's lines, and whatever gizmos and inspectors drew.</summary>
        public static List<string> Output { get; } = new();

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
            (Application.isPlaying, Time.timeAsDouble, Time.unscaledTimeAsDouble, Time.timeScale) = (true, 0, 0, 1);
            Output.Clear();
            CallMarked(typeof(RuntimeInitializeOnLoadMethodAttribute));
        }

        public static void ExitPlayMode()
        {
            if (Application.isPlaying) Application.RaiseQuitting();
            Destroy(Objects);
            Application.isPlaying = false;
        }

        public static void LoadScene() => Destroy(Objects.Where(gameObject => !gameObject.SurvivesLoads));

        public static void PassTime(double seconds)
        {
            Time.timeAsDouble += seconds * Time.timeScale;
            Time.unscaledTimeAsDouble += seconds;
            (Time.unscaledDeltaTime, Time.frameCount) = ((float)seconds, Time.frameCount + 1);
        }

        public static void RunFrame(double seconds = 1.0 / 60)
        {
            PassTime(seconds);
            foreach (string message in new[] { "Update", "LateUpdate" })
                foreach (Component component in Objects.SelectMany(gameObject => gameObject.Components).ToArray())
                    if (component != null && component is MonoBehaviour { enabled: true }) Send(component, message);
        }

        public static void MoveToScene(GameObject gameObject, int scene) => gameObject.scene = new UnityEngine.SceneManagement.Scene { Handle = scene };

        public static void DrawGizmos(Component selected) => Send(selected, "OnDrawGizmosSelected");

        /// <summary>Draws a component's custom inspector, with something dropped on its object field.</summary>
        public static void Inspect(Component selected, UnityEngine.Object dropped)
        {
            Type type = scripts.SelectMany(assembly => assembly.GetTypes()).Single(type => type.GetCustomAttribute<CustomEditorAttribute>()?.inspectedType == selected.GetType());
            var editor = (Editor)Activator.CreateInstance(type, nonPublic: true);
            (editor.target, EditorGUILayout.Dropped) = (selected, dropped);
            editor.OnInspectorGUI();
        }

        /// <summary>Opens the window behind a menu item and draws it, with a choice from its list and something dropped on its object field.</summary>
        public static void DrawWindow(string menuItem, int choice, UnityEngine.Object dropped)
        {
            Marked(typeof(MenuItemAttribute)).Single(method => method.GetCustomAttribute<MenuItemAttribute>().menuItem == menuItem).Invoke(null, null);
            (EditorGUILayout.Choice, EditorGUILayout.Dropped) = (choice, dropped);
            EditorWindow.Latest.GetType().GetMethod("OnGUI", AnyAccess | BindingFlags.Instance).Invoke(EditorWindow.Latest, null);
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

        private static IEnumerable<MethodInfo> Marked(Type attribute) =>
            scripts.SelectMany(assembly => assembly.GetTypes()).SelectMany(type => type.GetMethods(AnyAccess | BindingFlags.Static)).Where(method => method.IsDefined(attribute));

        private static void CallMarked(Type attribute)
        {
            foreach (MethodInfo method in Marked(attribute)) method.Invoke(null, null);
        }
    }
}
